/** The requests by which users read, cancel and fetch their submitted jobs, and the peer's answers. */
@NullMarked
package org.favorgrid.spool.query;

import org.jspecify.annotations.NullMarked;
