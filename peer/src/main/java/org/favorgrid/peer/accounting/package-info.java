/** The ledger and the audit log on disk. */
@NullMarked
package org.favorgrid.peer.accounting;

import org.jspecify.annotations.NullMarked;
