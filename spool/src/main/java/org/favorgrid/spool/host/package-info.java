/** Runs the brokers of submitted jobs in the peer's process. */
@NullMarked
package org.favorgrid.spool.host;

import org.jspecify.annotations.NullMarked;
