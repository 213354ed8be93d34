/** What the spool holds of one submitted job. */
@NullMarked
package org.favorgrid.spool.job;

import org.jspecify.annotations.NullMarked;
