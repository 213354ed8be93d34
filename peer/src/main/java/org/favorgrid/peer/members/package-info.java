/** Who belongs to the lab and to its grid, and how they come to. */
@NullMarked
package org.favorgrid.peer.members;

import org.jspecify.annotations.NullMarked;
