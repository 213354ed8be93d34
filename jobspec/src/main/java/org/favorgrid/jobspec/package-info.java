/**
 * The model that every job format is read into. A {@link JobDescription} gives one {@link TaskSpec} after another, and
 * nothing after this module knows which format they came from. Each format has a package below this one.
 *
 * <p>To add a job format, give it a package of its own with a class that implements {@link JobDescription}.
 * {@code list.TaskList} is the smallest example. Give its tasks {@link TaskTransfers.Inferred} if they are shell
 * commands that run in the job folder, or {@link TaskTransfers.Listed} if the format lists the files that travel.
 * Report a mistake with {@link JobDescription#problem}, which adds the file and line.
 *
 * <p>Then register it in {@code options.JobSource}: add a constant to {@code Format}, which is also its name for
 * {@code --format}, add its file extension to {@code Format.of}, and open it in {@code ofFile}. Last, name it in
 * the help of {@code RunCommand}.
 */
@NullMarked
package org.favorgrid.jobspec;

import org.jspecify.annotations.NullMarked;
