/**
 * The Java API: run a job on this machine or on a lab, watch it, wait for it and cancel it.
 *
 * <p>Describe the job with a {@link org.favorgrid.client.JobSpec}, and give that to {@link org.favorgrid.client.FavorClient#start}. Jobs
 * follow the same rules as those of {@code favor run}, which uses this package, and {@code favor status} shows them.
 *
 * <pre>{@code
 * var spec = JobSpec.ofCommand(Path.of("."), "factor {n}").with(RunOption.EACH, "n=1000..1009");
 * try (Job job = FavorClient.open().start(spec)) {
 *     job.await(status -> System.err.println(status.succeeded() + " of " + status.total()));
 *     for (TaskResult task : job.results()) {
 *         System.out.print(task.output());
 *     }
 * }
 * }</pre>
 *
 * <p>A mistake in a job, or anything else that the user can mend, is a {@link org.favorgrid.base.FavorException} whose message gives the
 * cause and the remedy. A task that fails throws nothing: the job's status and the task's result say so.
 */
@NullMarked
package org.favorgrid.client;

import org.jspecify.annotations.NullMarked;
