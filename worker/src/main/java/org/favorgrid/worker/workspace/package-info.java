/** The job folder as one slot's tasks see it, and what they change and use of it. */
@NullMarked
package org.favorgrid.worker.workspace;

import org.jspecify.annotations.NullMarked;
