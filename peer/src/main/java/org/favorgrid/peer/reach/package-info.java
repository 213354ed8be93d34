/** How this lab reaches others, and how they reach it: directly, or through the relays that it chooses. */
@NullMarked
package org.favorgrid.peer.reach;

import org.jspecify.annotations.NullMarked;
