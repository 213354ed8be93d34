/** The peer's decisions: who may use which slot, and where each message goes. No I/O, threads or clocks. */
@NullMarked
package org.favorgrid.peer.core;

import org.jspecify.annotations.NullMarked;
