/** One slot: its sandbox, its launcher and its private copy of the job folder. */
@NullMarked
package org.favorgrid.worker.slot;

import org.jspecify.annotations.NullMarked;
