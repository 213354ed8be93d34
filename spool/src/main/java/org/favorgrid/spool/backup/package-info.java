/** Copies submitted jobs into a lab's backup, and back. */
@NullMarked
package org.favorgrid.spool.backup;

import org.jspecify.annotations.NullMarked;
