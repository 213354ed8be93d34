package org.favorgrid.cluster.core;

import java.util.List;

/**
 * The pilots to cancel and to submit after one look at the queue.
 *
 * @param reason why there are to be no more pilots than these
 */
public record PilotPlan(List<String> cancel, List<PilotRequest> submit, String reason) {
    public PilotPlan {
        cancel = List.copyOf(cancel);
        submit = List.copyOf(submit);
    }
}
