/**
 * Turns a job's description into tasks in the journal. {@link JobPlanner} reads the tasks, and {@link TaskPlanner}
 * makes the record of each. For that, {@code TaskBuilder} writes its script, {@code NamedFileFinder} or {@code ListedFileFinder}
 * finds its inputs, and {@code ResultReuseCheck} decides whether an earlier result can be kept. {@link StreamPlanner}
 * plans the tasks of a stream.
 */
@NullMarked
package org.favorgrid.broker.plan;

import org.jspecify.annotations.NullMarked;
