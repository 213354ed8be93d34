package org.favorgrid.jobspec.condor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.windows.WindowsNames;
import org.favorgrid.protocol.WindowsCommand;

/** Turns one job's program, streams and files into a script with listed transfers. */
final class SubmitScript {
    private static final String OUT = "_condor_stdout";
    private static final String ERR = "_condor_stderr";
    private static final String NOWHERE = "/dev/null";

    /** The files of a job's streams in its folder. Nothing leaves a stream the task's own. */
    private record Streams(String input, String output, String error, boolean merged) {
        /** Files are appended to, since a checkpoint restores them. */
        String inBash() {
            return (input.isEmpty() ? "" : " <" + Texts.quoted("./" + input))
                    + (output.isEmpty() ? "" : " >>" + output)
                    + (merged ? " 2>&1" : error.isEmpty() ? "" : " 2>>" + error);
        }

        WindowsCommand.Streams onWindows() {
            return new WindowsCommand.Streams(
                    WindowsNames.checked(input),
                    output.replace(NOWHERE, WindowsCommand.Streams.NOWHERE),
                    error.replace(NOWHERE, WindowsCommand.Streams.NOWHERE));
        }
    }

    private final SubmitCommandLookup job;
    private final String initialDir;
    private final SubmitInputs inputs;
    private final List<TaskTransfers.Fetch> fetches = new ArrayList<>();
    private final String command;
    private final TaskTransfers.Listed transfers;
    private String log = "";

    SubmitScript(
            SubmitCommandLookup job,
            SourceLocation queue,
            SubmitContext context,
            Map<String, String> variables,
            SubmitWarnings notes) {
        this.job = job;
        initialDir = job.read(SubmitCommand.INITIALDIR, path -> SubmitInputs.resolve("", path))
                .orElse("");
        inputs = new SubmitInputs(context.jobFolder(), initialDir);
        boolean keepPaths = job.read(SubmitCommand.PRESERVE_RELATIVE_PATHS, SubmitValues::truth)
                .orElse(false);
        boolean shared = List.of("NO", "FALSE")
                .contains(job.choice(SubmitCommand.SHOULD_TRANSFER_FILES, "IF_NEEDED", "YES", "NO", "TRUE", "FALSE"));
        job.get(SubmitCommand.TRANSFER_INPUT_FILES)
                .ifPresent(list -> SubmitWordSplitter.files(list.text())
                        .forEach(entry -> list.read(
                                unused -> inputs.add(entry, keepPaths || (shared && !entry.contains(".."))))));
        Streams streams = streams(keepPaths);
        inputs.downloads()
                .forEach(download -> notes.add(
                        SubmitWarnings.Kind.DOWNLOAD,
                        queue,
                        download.name() + " with " + download.command().get(0)));

        Optional<MacroDefinition> shell = job.get(SubmitCommand.SHELL);
        List<String> written = shell.isPresent()
                ? List.of("-c", shell.get().text())
                : job.read(SubmitCommand.ARGUMENTS, SubmitWordSplitter::arguments)
                        .orElse(List.of());
        List<String> arguments = written;
        if (shared) {
            MacroDefinition definition =
                    job.get(SubmitCommand.SHOULD_TRANSFER_FILES).orElseThrow();
            notes.add(
                    SubmitWarnings.Kind.NO_SHARED_FILES,
                    definition.location(),
                    definition.name() + " = " + definition.text());
            var files = new SharedFileArguments(context, initialDir, inputs);
            arguments =
                    definition.read(unused -> written.stream().map(files::take).toList());
        }
        String program;
        if (shell.isPresent()) {
            Stream.of(SubmitCommand.EXECUTABLE, SubmitCommand.ARGUMENTS)
                    .flatMap(replaced -> job.get(replaced).stream())
                    .forEach(replaced -> notes.add(SubmitWarnings.Kind.REPLACED, replaced.location(), replaced.name()));
            program = "/bin/sh";
            command = shell.get().text();
        } else {
            MacroDefinition executable = job.get(SubmitCommand.EXECUTABLE)
                    .orElseThrow(() -> queue.problem("the executable is missing or empty"
                            + (SubmitImage.isContainerJob(job) ? ", and an image's default command is not used" : "")
                            + ". Write `executable = PROGRAM` before this queue statement"));
            program = executable.read(path -> program(path, shared));
            command = line(Stream.concat(Stream.of(executable.text()), arguments.stream()));
        }

        var outputs = new SubmitOutputs(job, initialDir, keepPaths, shared, notes);
        fetches.addAll(outputs.fetches());
        List<String> checkpoint = job.read(
                        SubmitCommand.TRANSFER_CHECKPOINT_FILES,
                        text -> SubmitWordSplitter.files(text).stream()
                                .map(SubmitOutputs::inside)
                                .toList())
                .filter(unused -> job.get(SubmitCommand.CHECKPOINT_EXIT_CODE).isPresent())
                .orElse(List.of());
        String run = line(Stream.of(through(variables, program), List.of(program), arguments)
                        .flatMap(List::stream))
                + streams.inBash();
        Optional<WindowsCommand> windows = job.isForWindows()
                ? Optional.of(SubmitWindowsCommand.of(
                        job, program, variables, streams.onWindows(), inputs, outputs.required()))
                : Optional.empty();
        transfers = new TaskTransfers.Listed(
                windows.isPresent() ? "" : script(run, outputs.required()),
                inputs.sends(),
                fetches,
                outputs.rest(),
                log,
                checkpoint,
                "",
                windows);
    }

    String command() {
        return command;
    }

    TaskTransfers.Listed transfers() {
        return transfers;
    }

    private String program(String path, boolean shared) {
        boolean isInImage = path.startsWith("/") && SubmitImage.isContainerJob(job);
        if (job.read(SubmitCommand.TRANSFER_EXECUTABLE, SubmitValues::truth).orElse(!isInImage)
                || (shared && !path.startsWith("/"))) {
            return "./" + inputs.addProgram(path, job.isForWindows());
        }
        return inputs.sends().stream().anyMatch(send -> send.to().equals(path)) ? "./" + path : path;
    }

    private Streams streams(boolean keepPath) {
        String input = job.read(SubmitCommand.INPUT, path -> path.equals(NOWHERE) ? "" : inputs.add(path, keepPath))
                .orElse("");
        Optional<String> out = job.read(SubmitCommand.OUTPUT, path -> SubmitInputs.resolve(initialDir, path));
        Optional<String> error = job.read(SubmitCommand.ERROR, path -> SubmitInputs.resolve(initialDir, path));
        boolean merged = error.isPresent() && error.equals(out);
        log = error.filter(path -> !path.equals(NOWHERE))
                .map(unused -> merged ? OUT : ERR)
                .orElse("");
        String output = out.map(path -> capture(OUT, path)).orElse("");
        return new Streams(
                input,
                output,
                merged ? output : error.map(path -> capture(ERR, path)).orElse(""),
                merged);
    }

    private String capture(String file, String target) {
        if (target.equals(NOWHERE)) {
            return NOWHERE;
        }
        fetches.add(new TaskTransfers.Fetch(file, target, TaskTransfers.When.ALWAYS));
        return file;
    }

    /** Bash could not set every name, and some would steer it. Env would take a program with = in its name for a variable. */
    private static List<String> through(Map<String, String> variables, String program) {
        List<String> words = new ArrayList<>();
        if (!variables.isEmpty()) {
            words.addAll(List.of("env", "--"));
            variables.forEach((name, value) -> words.add(name + "=" + value));
            words.addAll(program.contains("=") ? List.of("/bin/sh", "-c", "exec \"$0\" \"$@\"") : List.of());
        }
        return words;
    }

    private String script(String run, List<String> required) {
        List<String> before = new ArrayList<>(List.of("export _CONDOR_SCRATCH_DIR=$PWD"));
        List<String> after = new ArrayList<>();
        inputs.folders().forEach(folder -> before.add("mkdir -p -- " + Texts.quoted(folder)));
        for (String path : required) {
            if (inputs.mayHold(path)) {
                // Only what has changed comes back.
                before.add("find %s -exec touch -c {} + 2>/dev/null".formatted(Texts.quoted("./" + path)));
            }
        }
        for (SubmitInputs.Download download : inputs.downloads()) {
            // A checkpoint may have restored it. 69 is EX_UNAVAILABLE.
            String file = Texts.quoted("./" + download.name());
            String stamp = "__stamp" + before.size();
            before.add("[[ -e %s ]] || { %s >&2 && %s=$(stat -c %%y%%s %s); } || { rm -f %s; exit 69; }"
                    .formatted(file, line(download.command().stream()), stamp, file, file));
            if (!required.contains(download.name())) {
                // It is an input, and must not come back as a new file.
                after.add("[[ $(stat -c %%y%%s %s 2>&1) != \"$%s\" ]] || rm -f %s".formatted(file, stamp, file));
            }
        }
        int success = SubmitRequirements.successCode(job);
        if (success != 0) {
            after.add(
                    "case $__status in %d) exit 0 ;; 0) echo 'The program exited with 0, and success is %d.' >&2; exit %d ;; esac"
                            .formatted(success, success, success));
        }
        if (after.isEmpty()) {
            return String.join("\n", before) + "\nexec -- " + run;
        }
        // The trap lets a program that saves on SIGTERM be waited for.
        return String.join("\n", before) + "\ntrap : TERM\n(exec -- " + run + ")\n__status=$?\n"
                + String.join("\n", after) + "\nexit $__status";
    }

    private static String line(Stream<String> words) {
        return words.map(Texts::quoted).collect(Collectors.joining(" "));
    }
}
