package org.favorgrid.protocol;

/**
 * One try of a task.
 *
 * @param key stands for the task's command and inputs, so that a restarted broker can tell whether a result still
 *     applies. It cannot be guessed by anyone who was not sent the task.
 * @param serial unique within the job
 */
public record AttemptId(int task, long key, long serial) {}
