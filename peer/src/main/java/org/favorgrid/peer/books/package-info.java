/** The ledger and the audit log on disk. */
@NullMarked
package org.favorgrid.peer.books;

import org.jspecify.annotations.NullMarked;
