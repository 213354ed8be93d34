package org.favorgrid.broker.submission;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.broker.request.JobRequest;

/**
 * What a lab remembers of a job's last submission, and the next must repeat if it is to resume that.
 *
 * @param succeeded the job then starts afresh, unless {@code --resume} is given
 * @param numbers what {@code $(Cluster)} or {@code $JOB} stood for, by position
 * @param imageDigests the digest that each image's reference led to
 */
public record EarlierSubmission(boolean succeeded, List<Integer> numbers, Map<String, String> imageDigests) {
    /** For a job that the lab does not have. */
    public static final EarlierSubmission NONE = new EarlierSubmission(false, List.of(), Map.of());

    public static EarlierSubmission of(Submission submission, boolean succeeded) {
        Map<String, String> digests = new TreeMap<>();
        submission.software().groups().forEach(group -> digests.put(group.image(), group.digest()));
        digests.values().removeIf(String::isEmpty);
        return new EarlierSubmission(succeeded, submission.numbers(), digests);
    }

    /** Returns this if the request would resume the job, and otherwise {@link #NONE}. */
    public EarlierSubmission ifResumed(JobRequest request) {
        return request.resumes(succeeded) ? this : NONE;
    }
}
