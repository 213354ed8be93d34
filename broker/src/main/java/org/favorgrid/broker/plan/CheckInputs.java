package org.favorgrid.broker.plan;

import java.util.List;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.JobPaths;

/** Finds the files that a JDF's check may need at a lab, where it does not see the user's folder. */
public final class CheckInputs {
    private CheckInputs() {}

    /** Returns the paths in the job folder that the words of a check could mean. No file is looked at. */
    public static List<String> named(JobRequest request, String check) {
        return check.isEmpty()
                ? List.of()
                : ScriptWords.inText(check, ScriptWords.PATH).stream()
                        .map(request::shortest)
                        .filter(path -> JobPaths.isPlain(path) && !request.isOurState(path))
                        .sorted()
                        .toList();
    }
}
