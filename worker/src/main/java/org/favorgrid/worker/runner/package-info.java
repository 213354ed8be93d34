/** Runs a task inside a sandbox. Each way to do so is a {@code TaskRunner}. */
@NullMarked
package org.favorgrid.worker.runner;

import org.jspecify.annotations.NullMarked;
