/**
 * How a peer takes part in a grid without a link to every lab: its directory of labs, its choice of neighbours, and the
 * gossip between them. No I/O, threads or clocks.
 */
@NullMarked
package org.favorgrid.peer.overlay;

import org.jspecify.annotations.NullMarked;
