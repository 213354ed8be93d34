/**
 * Reads GNU parallel's command line into the job model. {@link ParallelCommandLine} splits the words, {@link
 * ParallelSettings} checks the options, and {@link ParallelJob} makes a task of each command. The package also has the
 * rules and formats that GNU parallel's users rely on afterwards: the job log and the exit status.
 *
 * <p>It follows GNU parallel's manual and observed behaviour. Text that is not UTF-8 is held as {@code FileNames} holds it.
 */
@NullMarked
package org.favorgrid.jobspec.parallel;

import org.jspecify.annotations.NullMarked;
