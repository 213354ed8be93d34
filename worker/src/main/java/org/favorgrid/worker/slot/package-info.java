/** Takes one slot's attempts from their inputs to their results, and holds them to their limits. */
@NullMarked
package org.favorgrid.worker.slot;

import org.jspecify.annotations.NullMarked;
