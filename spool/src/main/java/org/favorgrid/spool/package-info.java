/** Keeps and runs the jobs that users have handed to their lab. */
@NullMarked
package org.favorgrid.spool;

import org.jspecify.annotations.NullMarked;
