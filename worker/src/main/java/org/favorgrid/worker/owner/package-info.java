/** Decides from the detectors' readings when an owner's machine may run tasks. It has no I/O, threads or clocks. */
@NullMarked
package org.favorgrid.worker.owner;

import org.jspecify.annotations.NullMarked;
