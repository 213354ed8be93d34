package org.favorgrid.cli.console;

import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOFunction;
import org.favorgrid.base.FavorException;
import org.favorgrid.store.ErrorText;

/** Makes one request for each of several jobs, so that a refusal of one does not stop the others. */
public final class JobAnswers {
    private JobAnswers() {}

    /** Prints each answer or refusal, and returns the command's exit status. */
    public static int print(List<String> jobs, IOFunction<String, String> request) throws IOException {
        int status = 0;
        for (String job : jobs) {
            try {
                Terminal.say(request.apply(job));
            } catch (FavorException e) {
                Terminal.error(ErrorText.of(e));
                status = 2;
            }
        }
        return status;
    }
}
