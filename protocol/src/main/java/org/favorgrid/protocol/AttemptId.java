package org.favorgrid.protocol;

/**
 * Identifies one attempt to run a task.
 *
 * @param seal binds the task's command and inputs, the serial and the worker. By it a restarted broker knows that it
 *     issued this attempt and that the result still applies; nobody else can make one.
 * @param serial unique within the job
 */
public record AttemptId(int task, long seal, long serial) {}
