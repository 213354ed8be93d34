/** Finding the GPUs that a worker may give to tasks, with the device files and the driver's files that each needs. */
@NullMarked
package org.favorgrid.worker.gpu;

import org.jspecify.annotations.NullMarked;
