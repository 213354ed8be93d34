package org.favorgrid.protocol;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.favorgrid.base.Require;

/**
 * How a Windows worker runs a task: it takes some steps on files, starts one process and, if that succeeds, takes more steps. All quoting
 * has been done, so the worker knows no shell. Paths are plain, with slashes, and lie in the task's folder.
 *
 * @param commandLine the program and its arguments, as CreateProcess takes them
 * @param workingFolder where the process starts; nothing for the task's folder
 * @param environment as {@code NAME=value}, over the job's variables
 * @param successCode the exit status that means success. It changes places with zero.
 */
public record WindowsCommand(
        String commandLine,
        String workingFolder,
        List<String> environment,
        Streams streams,
        int successCode,
        List<FileStep> before,
        List<FileStep> after) {
    /** Stands in the command line and the environment for the absolute path of the task's folder. */
    public static final String FOLDER = "\uF6FC";

    /** Stands in the command line for Windows's system folder, so that no file of the task is taken for a shell. */
    public static final String SYSTEM = "\uF6FD";

    /** Stands in the command line, the environment and the steps for the name of the worker. */
    public static final String WORKER = "\uF6FF";

    /**
     * The files of the standard streams. Nothing leaves a stream as any task has it. Equal names for output and error are one open
     * file.
     */
    public record Streams(String input, String output, String error) {
        public static final Streams OWN = new Streams("", "", "");

        /** The device that discards output. No file can have this name. */
        public static final String NOWHERE = "NUL";

        public Streams {
            Require.that(Stream.of(input, output, error).allMatch(WindowsCommand::isInside), "bad stream");
        }
    }

    /**
     * One change to the task's folder.
     *
     * @param from the source of a move or a copy, or nothing
     * @param condition a {@code NAME=value} that the task's environment must hold for the step to be taken, or nothing
     * @param ifMissing why the task fails if the source does not exist
     */
    public record FileStep(Kind kind, String from, String to, String condition, String ifMissing) {
        /** The journal stores the names. A move or a copy replaces its destination, and makes the folders above it. */
        public enum Kind {
            MAKE_FOLDER,
            MOVE,
            COPY,
            /** Marks what is there, if anything, as changed, so that an input comes back too. */
            TOUCH
        }

        public FileStep {
            Require.that(isInside(from) && isInside(to) && !to.isEmpty(), "bad step");
        }

        public static FileStep of(Kind kind, String path) {
            return new FileStep(kind, "", path, "", "");
        }
    }

    public WindowsCommand {
        environment = List.copyOf(environment);
        before = List.copyOf(before);
        after = List.copyOf(after);
        Require.that(commandLine.indexOf('\0') < 0 && isInside(workingFolder), "bad command");
        Require.that(
                environment.stream().allMatch(pair -> pair.indexOf('=') > 0 && pair.indexOf('\0') < 0), "bad variable");
    }

    /** A process in the task's folder, and nothing more. */
    public static WindowsCommand of(String commandLine) {
        return new WindowsCommand(commandLine, "", List.of(), Streams.OWN, 0, List.of(), List.of());
    }

    /** Returns the command for one worker, with no stand-in left. The two folders are absolute paths as Windows writes them. */
    public WindowsCommand on(String taskFolder, String systemFolder, String worker) {
        UnaryOperator<String> fill = text ->
                text.replace(FOLDER, taskFolder).replace(SYSTEM, systemFolder).replace(WORKER, worker);
        UnaryOperator<FileStep> fillStep = step -> new FileStep(
                step.kind(),
                step.from().replace(WORKER, worker),
                step.to().replace(WORKER, worker),
                step.condition(),
                step.ifMissing().replace(WORKER, worker));
        return new WindowsCommand(
                fill.apply(commandLine),
                workingFolder,
                environment.stream().map(fill).toList(),
                streams,
                successCode,
                before.stream().map(fillStep).toList(),
                after.stream().map(fillStep).toList());
    }

    /** The task's exit status, given that of its process. */
    public int status(int exitCode) {
        return exitCode == successCode ? 0 : exitCode == 0 ? successCode : exitCode;
    }

    /** See {@link HeapEstimate}. */
    public long footprint() {
        return HeapEstimate.of(commandLine)
                + HeapEstimate.of(environment)
                + Stream.concat(before.stream(), after.stream())
                        .mapToLong(step -> HeapEstimate.of(List.of(step.from(), step.to(), step.ifMissing())))
                        .sum();
    }

    private static boolean isInside(String path) {
        return path.isEmpty() || (JobPaths.isPlain(path) && path.indexOf('\\') < 0 && path.indexOf(':') < 0);
    }
}
