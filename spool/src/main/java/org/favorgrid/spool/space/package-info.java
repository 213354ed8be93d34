/** Counts what each user has in the spool, and holds them to their limit. */
@NullMarked
package org.favorgrid.spool.space;

import org.jspecify.annotations.NullMarked;
