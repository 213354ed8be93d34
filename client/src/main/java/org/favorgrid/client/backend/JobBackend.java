package org.favorgrid.client.backend;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.Identity;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.worker.runner.TerminalRunner;

/** Connects a job's broker to a peer, either the lab's or one inside this process. The broker is the same either way. */
public interface JobBackend extends Closeable {
    static JobBackend of(JobRequest request, JobStateDirectory folder, FavorHome home, Consumer<String> notes)
            throws IOException {
        return request.onGrid()
                ? new GridBackend(home.userKey())
                : new LocalBackend(home, request, folder, notes, UserEnvironment::restore, Optional.empty());
    }

    /** Returns a backend on this machine that runs a shell with exactly these variables, in place of each task. */
    static JobBackend forShell(
            JobRequest request,
            JobStateDirectory folder,
            FavorHome home,
            Consumer<String> notes,
            Map<String, String> variables,
            TerminalRunner shell) {
        Consumer<Map<String, String>> replace = environment -> {
            environment.clear();
            environment.putAll(variables);
        };
        return new LocalBackend(home, request, folder, notes, replace, Optional.of(shell));
    }

    Identity user();

    /** Starts what {@link #connect} would have to wait for, while the job is still being planned. */
    default void prepare() {}

    /** Gives the broker a link to a peer, now or as soon as there is one. */
    void connect(Broker broker, List<TaskProfile> taskGroups) throws IOException;
}
