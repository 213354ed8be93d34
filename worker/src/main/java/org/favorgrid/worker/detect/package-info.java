/** Detects whether a machine's owner needs it. All that is particular to Linux is in the detectors. */
@NullMarked
package org.favorgrid.worker.detect;

import org.jspecify.annotations.NullMarked;
