package org.favorgrid.broker.describe.condor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.broker.describe.Transfers;
import org.favorgrid.protocol.Texts;

/** Turns one job's program, streams and files into a script with listed transfers. */
final class Launch {
    private static final String OUT = "_condor_stdout";
    private static final String ERR = "_condor_stderr";
    private static final String NOWHERE = "/dev/null";

    private final Job job;
    private final String initialDir;
    private final Inputs inputs;
    private final List<Transfers.Fetch> fetches = new ArrayList<>();
    private final String command;
    private final Transfers.Listed transfers;
    private String log = "";

    Launch(Job job, Place queue, Submission submission, Map<String, String> variables, Notes notes) {
        this.job = job;
        initialDir =
                job.read(Command.INITIALDIR, path -> Inputs.resolve("", path)).orElse("");
        inputs = new Inputs(submission.jobFolder(), initialDir);
        boolean keepPaths =
                job.read(Command.PRESERVE_RELATIVE_PATHS, Values::truth).orElse(false);
        boolean shared = List.of("NO", "FALSE")
                .contains(job.choice(Command.SHOULD_TRANSFER_FILES, "IF_NEEDED", "YES", "NO", "TRUE", "FALSE"));
        job.get(Command.TRANSFER_INPUT_FILES)
                .ifPresent(list -> Words.files(list.text())
                        .forEach(entry -> list.read(
                                unused -> inputs.add(entry, keepPaths || (shared && !entry.contains(".."))))));
        String streams = stdin(keepPaths) + stdoutAndError();
        inputs.downloads()
                .forEach(download -> notes.add(
                        Notes.Kind.DOWNLOAD,
                        queue,
                        download.name() + " with " + download.command().get(0)));

        Optional<Setting> shell = job.get(Command.SHELL);
        List<String> written = shell.isPresent()
                ? List.of("-c", shell.get().text())
                : job.read(Command.ARGUMENTS, Words::arguments).orElse(List.of());
        List<String> arguments = written;
        if (shared) {
            Setting setting = job.get(Command.SHOULD_TRANSFER_FILES).orElseThrow();
            notes.add(Notes.Kind.NO_SHARED_FILES, setting.place(), setting.name() + " = " + setting.text());
            var files = new SharedFiles(submission, initialDir, inputs);
            arguments = setting.read(unused -> written.stream().map(files::take).toList());
        }
        String program;
        if (shell.isPresent()) {
            Stream.of(Command.EXECUTABLE, Command.ARGUMENTS)
                    .flatMap(replaced -> job.get(replaced).stream())
                    .forEach(replaced -> notes.add(Notes.Kind.REPLACED, replaced.place(), replaced.name()));
            program = "/bin/sh";
            command = shell.get().text();
        } else {
            Setting executable = job.get(Command.EXECUTABLE)
                    .orElseThrow(
                            () -> queue.problem(
                                    "the executable is missing or empty. Write `executable = PROGRAM` before this queue statement"));
            program = executable.read(path -> program(path, shared));
            command = line(Stream.concat(Stream.of(executable.text()), arguments.stream()));
        }

        var returns = new Returns(job, initialDir, keepPaths, shared, notes);
        fetches.addAll(returns.fetches());
        List<String> checkpoint = job.read(
                        Command.TRANSFER_CHECKPOINT_FILES,
                        text -> Words.files(text).stream().map(Returns::inside).toList())
                .filter(unused -> job.get(Command.CHECKPOINT_EXIT_CODE).isPresent())
                .orElse(List.of());
        String run = line(Stream.of(through(variables, program), List.of(program), arguments)
                        .flatMap(List::stream))
                + streams;
        transfers = new Transfers.Listed(
                script(run, returns.required()), inputs.sends(), fetches, returns.rest(), log, checkpoint, "");
    }

    String command() {
        return command;
    }

    Transfers.Listed transfers() {
        return transfers;
    }

    private String program(String path, boolean shared) {
        if (job.read(Command.TRANSFER_EXECUTABLE, Values::truth).orElse(true) || (shared && !path.startsWith("/"))) {
            return "./" + inputs.addProgram(path);
        }
        return inputs.sends().stream().anyMatch(send -> send.to().equals(path)) ? "./" + path : path;
    }

    private String stdin(boolean keepPath) {
        return job.read(
                        Command.INPUT,
                        path -> path.equals(NOWHERE) ? "" : " <" + Texts.quoted("./" + inputs.add(path, keepPath)))
                .orElse("");
    }

    /** A stream without a file stays the task's own. Files are appended to, since a checkpoint restores them. */
    private String stdoutAndError() {
        Optional<String> out = job.read(Command.OUTPUT, path -> Inputs.resolve(initialDir, path));
        Optional<String> error = job.read(Command.ERROR, path -> Inputs.resolve(initialDir, path));
        boolean merged = error.isPresent() && error.equals(out);
        log = error.filter(path -> !path.equals(NOWHERE))
                .map(unused -> merged ? OUT : ERR)
                .orElse("");
        return out.map(path -> " >>" + capture(OUT, path)).orElse("")
                + (merged
                        ? " 2>&1"
                        : error.map(path -> " 2>>" + capture(ERR, path)).orElse(""));
    }

    private String capture(String file, String target) {
        if (target.equals(NOWHERE)) {
            return NOWHERE;
        }
        fetches.add(new Transfers.Fetch(file, target, Transfers.When.ALWAYS));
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
        for (Inputs.Download download : inputs.downloads()) {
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
        int success = Demands.successCode(job);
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
