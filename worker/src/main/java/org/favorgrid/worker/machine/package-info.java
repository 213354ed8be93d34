/** Finds out this machine's hardware and system. */
@NullMarked
package org.favorgrid.worker.machine;

import org.jspecify.annotations.NullMarked;
