/** A peer as a lab runs it: with keys, settings, ports and other labs. */
@NullMarked
package org.favorgrid.peer.lab;

import org.jspecify.annotations.NullMarked;
