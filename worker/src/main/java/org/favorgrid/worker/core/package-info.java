/** The worker's decisions. No I/O, threads or clocks. */
@NullMarked
package org.favorgrid.worker.core;

import org.jspecify.annotations.NullMarked;
