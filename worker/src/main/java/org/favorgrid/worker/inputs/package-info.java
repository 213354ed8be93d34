/** How a worker gets the files of a job folder that is on another machine. */
@NullMarked
package org.favorgrid.worker.inputs;

import org.jspecify.annotations.NullMarked;
