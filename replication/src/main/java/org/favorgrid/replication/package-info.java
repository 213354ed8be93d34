/**
 * The broker's scheduling decisions: which task goes on which slot, when a task gets a replica, where a retry goes, and which
 * results are checked. This is plain code without I/O, threads or clocks.
 *
 * <p>Start at {@link org.favorgrid.replication.SchedulingPolicy}, which lists the policies and says how to add one.
 */
@NullMarked
package org.favorgrid.replication;

import org.jspecify.annotations.NullMarked;
