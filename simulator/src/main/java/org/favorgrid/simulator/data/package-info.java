/** Measures what is saved by sending tasks to their data, when the links between labs are slow. */
@NullMarked
package org.favorgrid.simulator.data;

import org.jspecify.annotations.NullMarked;
