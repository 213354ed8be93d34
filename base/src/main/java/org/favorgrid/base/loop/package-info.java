/** The event loop on which a broker, a peer or a worker runs, and helpers for threads. */
@NullMarked
package org.favorgrid.base.loop;

import org.jspecify.annotations.NullMarked;
