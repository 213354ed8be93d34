/** Unpacks a job's software and image on a worker's disk. */
@NullMarked
package org.favorgrid.worker.software;

import org.jspecify.annotations.NullMarked;
