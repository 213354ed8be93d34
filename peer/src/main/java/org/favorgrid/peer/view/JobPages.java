package org.favorgrid.peer.view;

import java.util.List;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.TaskFailure;

/** Gives this lab's own jobs their pages, and keeps what those show. The core calls it on its thread, so it must not wait. */
public interface JobPages {
    /** The link by which the job's user sees it in full. */
    String linkTo(JobId job);

    /** The job has arrived, reported or left. Its attempts are given only once it has left. */
    void changed(JobView job, List<JobProgress.Span> attempts);

    /** Replaces what is known of why the job's tasks failed. */
    void failed(JobId job, List<TaskFailure> failures);
}
