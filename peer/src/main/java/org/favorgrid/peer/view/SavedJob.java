package org.favorgrid.peer.view;

import org.favorgrid.protocol.JobId;

/**
 * What a restarted peer must know of a job that has {@link JobControls}.
 *
 * @param sharedGroups the task groups below this number may have gone to other labs
 */
public record SavedJob(JobId job, String name, boolean submitted, int sharedGroups, JobControls controls) {}
