/** Confines tasks. Each way to do so is a {@code SandboxDriver}, and a factory of {@code Sandbox} chooses one. */
@NullMarked
package org.favorgrid.worker.sandbox;

import org.jspecify.annotations.NullMarked;
