/** The workspace that is served through FUSE: it copies nothing to be read, and sees all that a task looks for. */
@NullMarked
package org.favorgrid.worker.workspace.mount;

import org.jspecify.annotations.NullMarked;
