package org.favorgrid.jobspec;

import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.HeapEstimate;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.protocol.WindowsCommand;

/**
 * Says which files a task gets and which come back. They are either inferred from its command or listed in the job's
 * file.
 */
public sealed interface TaskTransfers {
    /** See {@link HeapEstimate}. */
    long footprint();

    /** What it names beyond the job folder, once it has been planned. */
    default OutsidePaths outside() {
        return OutsidePaths.NONE;
    }

    /**
     * The task sees the job folder or, in another lab, what is named of it.
     *
     * @param inputs named beside the words of its command: each a path as it stands or, if nothing has that name, a pattern
     * @param outputs patterns; if there are any, only they come back
     * @param checkpoint patterns
     * @param appends patterns of files that scripts add to, although they do not exist yet
     */
    record Inferred(List<String> inputs, List<String> outputs, List<String> checkpoint, List<String> appends)
            implements TaskTransfers {
        public static final Inferred NONE = new Inferred(List.of(), List.of(), List.of(), List.of());

        @Override
        public long footprint() {
            return HeapEstimate.of(inputs)
                    + HeapEstimate.of(outputs)
                    + HeapEstimate.of(checkpoint)
                    + HeapEstimate.of(appends);
        }

        @Override
        public OutsidePaths outside() {
            return OutsidePaths.among(inputs, outputs);
        }

        public Inferred withInputs(List<String> other) {
            return new Inferred(other, outputs, checkpoint, appends);
        }

        public Inferred withOutputs(List<String> other) {
            return new Inferred(inputs, other, checkpoint, appends);
        }
    }

    /**
     * The task runs in an empty folder, and only what is listed travels. What comes back replaces what is on the user's machine, which goes to
     * the trash.
     *
     * @param script the bash that runs there, as it stands: only its exit status counts
     * @param rest where other files that it made or changed go, if they are wanted
     * @param log the file there that holds its standard error, or nothing
     * @param checkpoint paths there
     * @param check bash to run on the user's machine, in the job folder, once its files are in place; or nothing. If that fails, so does the attempt.
     * @param windows what a Windows worker does in place of the script, if the task can run there
     */
    record Listed(
            String script,
            List<Send> sends,
            List<Fetch> fetches,
            Optional<Rest> rest,
            String log,
            List<String> checkpoint,
            String check,
            Optional<WindowsCommand> windows)
            implements TaskTransfers {
        @Override
        public long footprint() {
            return HeapEstimate.of(script)
                    + HeapEstimate.of(checkpoint)
                    + HeapEstimate.of(check)
                    + windows.map(WindowsCommand::footprint).orElse(0L)
                    + sends.stream()
                            .mapToLong(send -> HeapEstimate.of(send.from()) + HeapEstimate.of(send.to()))
                            .sum()
                    + fetches.stream()
                            .mapToLong(fetch -> HeapEstimate.of(fetch.from()) + HeapEstimate.of(fetch.to()))
                            .sum();
        }
    }

    /**
     * A file or folder for the task. Links on the user's machine are followed.
     *
     * @param from absolute, or relative to the job folder; it may lie outside
     * @param to a plain path in the task's folder; nothing, for a folder whose contents go there
     * @param program it is made executable, and decides which workers can run the task
     */
    record Send(String from, String to, boolean program) {}

    /** Whether the task has to succeed for a file to come back. */
    enum When {
        /** And the task fails without it. */
        REQUIRED,
        ON_SUCCESS,
        /** Also from the last attempt of a task that exits with a failure. Without it, a success is a failure. */
        REQUIRED_ALWAYS,
        ALWAYS
    }

    /**
     * A file or folder that the task made or changed. One that it only received does not come back unless it is touched.
     *
     * @param from a plain path in the task's folder
     * @param to absolute, or relative to the job folder; it must lie inside. For a folder, this takes its contents.
     */
    record Fetch(String from, String to, When when) {
        /** Stands in {@code to} for the name of the worker. */
        public static final String WORKER = WindowsCommand.WORKER;
    }

    /**
     * The files that no {@link Fetch} covers.
     *
     * @param to a folder, as for a fetch
     * @param deep also those below the top of the task's folder
     */
    record Rest(String to, boolean deep, When when) {}
}
