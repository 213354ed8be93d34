/** Has the kernel hold tasks to their limits, where the worker has a version 2 control group of its own. */
@NullMarked
package org.favorgrid.worker.cgroup;

import org.jspecify.annotations.NullMarked;
