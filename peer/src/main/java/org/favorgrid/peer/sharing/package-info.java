/** How a lab divides its slots. */
@NullMarked
package org.favorgrid.peer.sharing;

import org.jspecify.annotations.NullMarked;
