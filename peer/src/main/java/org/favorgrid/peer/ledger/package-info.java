/** What this lab gave and received, by its own measurements. */
@NullMarked
package org.favorgrid.peer.ledger;

import org.jspecify.annotations.NullMarked;
