/**
 * The state of one job, without I/O, threads or clocks. Start at {@link org.favorgrid.broker.core.TaskGroupCore}.
 *
 * <p>A task is read into the {@code TaskWindow}. The scheduling policy sends it to one of the {@code LeasedSlots}, and {@code
 * SentAttempts} follows it there. {@code OutcomeHandler} records how the attempt ended, and {@code TaskDecider} closes the task or
 * queues it again.
 */
@NullMarked
package org.favorgrid.broker.core;

import org.jspecify.annotations.NullMarked;
