/** The workspace of a machine that cannot mount one: a plain copy of the folder. */
@NullMarked
package org.favorgrid.worker.workspace.copy;

import org.jspecify.annotations.NullMarked;
