/** What tasks used of the job folder, and what follows from that: void attempts, dependent tasks and stale results. */
@NullMarked
package org.favorgrid.broker.usage;

import org.jspecify.annotations.NullMarked;
