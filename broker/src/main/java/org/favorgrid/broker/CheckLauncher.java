package org.favorgrid.broker;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.favorgrid.base.Require;
import org.favorgrid.broker.request.JobRequest;

/** Decides where and how the command runs with which a JDF checks a result. */
public interface CheckLauncher {
    /** A command that is ready to start, and what is to be closed once it has ended. */
    record Launch(ProcessBuilder command, Closeable afterwards) {}

    Launch prepare(String script, Map<String, String> variables) throws IOException;

    /** Runs checks in the job folder as the user would. */
    static CheckLauncher asUser(JobRequest request) {
        Require.that(!request.isSubmitted(), "a submitted job's check needs a sandbox");
        return (script, variables) -> {
            var builder = new ProcessBuilder("bash", "-c", script)
                    .directory(request.storage().root().toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT);
            builder.environment().clear();
            builder.environment().putAll(request.usersEnvironment());
            builder.environment().putAll(variables);
            return new Launch(builder, () -> {});
        };
    }
}
