/** Backups of a lab's keys, members and ledger. */
@NullMarked
package org.favorgrid.peer.backup;

import org.jspecify.annotations.NullMarked;
