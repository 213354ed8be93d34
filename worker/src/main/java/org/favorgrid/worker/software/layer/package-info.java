/** Unpacks the tar archives of strangers, and merges them into one tree of files. */
@NullMarked
package org.favorgrid.worker.software.layer;

import org.jspecify.annotations.NullMarked;
