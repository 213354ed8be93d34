/** The broker's shell: one process that takes one job from its journal to its outputs. */
@NullMarked
package org.favorgrid.broker;

import org.jspecify.annotations.NullMarked;
