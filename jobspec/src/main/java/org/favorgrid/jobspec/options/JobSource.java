package org.favorgrid.jobspec.options;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.condor.SubmitContext;
import org.favorgrid.jobspec.condor.SubmitFile;
import org.favorgrid.jobspec.jdf.JdfFile;
import org.favorgrid.jobspec.list.TaskList;
import org.favorgrid.jobspec.sweep.GnuParallelBraces;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.UserEnvironment;

/**
 * A job's file or command with its options. It chooses the reader for the format, and reads no task until it is opened.
 *
 * @param folder the job folder's real path
 * @param identity see {@code JobRequest#source}
 * @param listsFiles it is a JDF or a submit file, which says itself what travels
 * @param name unless --name gives one
 * @param command the line after {@code --}, or nothing
 */
public record JobSource(
        Path folder,
        String identity,
        String name,
        JobOptions settings,
        boolean listsFiles,
        Opener tasks,
        String command) {
    /** What the identity of a job of {@code favor parallel} starts with. Any number of those may run at once in a folder. */
    public static final String PARALLEL = "-- favor parallel";

    private static final List<String> OPERATORS = List.of(">", ">>", "2>", "<", "|", "&&", "||");

    public enum Format {
        LIST,
        TOML,
        SUBMIT,
        JDF;

        static Format of(String file) {
            return switch (file.substring(Math.max(0, file.lastIndexOf('.'))).toLowerCase(Locale.ROOT)) {
                case ".toml" -> TOML;
                case ".sub", ".submit" -> SUBMIT;
                case ".jdf" -> JDF;
                case ".dag" -> throw new FavorException(file + " is " + TaskList.NO_DAGS + ".");
                case ".nf", ".smk", ".wdl", ".cwl", ".py", ".r", ".ipynb" ->
                    throw new FavorException(
                            file
                                    + " is a program or a workflow, and not a list of shell commands. Give the command that runs it after --; or, if it is such a list, add --format list.");
                default -> LIST;
            };
        }
    }

    public interface Opener {
        /** Starts reading. As tasks are read, {@code numbers} gives a submit file's clusters, or a JDF, their numbers by position. */
        JobDescription open(IntUnaryOperator numbers, JobReach reach) throws IOException;
    }

    public JobSource(Path folder, String identity, String name, JobOptions settings, boolean listsFiles, Opener tasks) {
        this(folder, identity, name, settings, listsFiles, tasks, "");
    }

    /** The words after {@code --}. Here and below, {@code here} is the real path of the job folder. */
    public static JobSource ofCommand(Path here, List<String> words, JobOptions settings, Consumer<String> notes)
            throws IOException {

        String command = CommandWords.line(words, settings);
        if (command.isBlank()) {
            throw new FavorException("the command after -- is empty. Write what to run.");
        }
        if (words.size() > 1
                && words.get(0).contains(" ")
                && !words.get(0).matches("\\w+=.*")
                && !Files.exists(Path.of(words.get(0)))) {
            throw new FavorException(Texts.brief(words.get(1), 100)
                    + " stands after the command. Put options before --, and the whole command in one pair of quotes.");
        }
        words.stream()
                .skip(1)
                .filter(OPERATORS::contains)
                .findFirst()
                .ifPresent(
                        operator -> notes.accept(
                                "Note: " + operator
                                        + " is passed as an argument; for the shell to read it, put the whole command in one pair of quotes."));
        if (!SweepOptions.isAsked(settings)
                && GnuParallelBraces.hasEmptyBraces(command)
                && UserEnvironment.isFavorCommand()
                && hasPipedInput()) {
            throw new FavorException(
                    "{} stands for nothing here, and standard input is not read. For a task for each of its lines, add --each f=@- and write {f}, or use `favor parallel`."
                            + " If the braces are plain text, add < /dev/null.");
        }
        String name = settings.text(RunOption.NAME).isEmpty()
                ? CommandWords.name(command, settings)
                : settings.text(RunOption.NAME);
        List<TaskSpec> task = List.of(TaskOptions.task(0, command, settings));
        return new JobSource(
                here,
                "-- " + name,
                name,
                settings,
                false,
                (numbers, reach) -> SweepOptions.of(JobDescription.of("command line", task), settings, here),
                command);
    }

    /** A task for each command, in a job that --name names. As in a list, only a sweep has placeholders. */
    public static JobSource ofCommands(Path here, List<String> commands, JobOptions settings) {
        String name = settings.text(RunOption.NAME);
        List<TaskSpec> tasks = new ArrayList<>();
        for (String command : commands) {
            if (command.isBlank() || command.indexOf('\0') >= 0) {
                throw new FavorException("command %d of %s is empty, or holds a NUL character. Remove or mend it."
                        .formatted(tasks.size() + 1, name));
            }
            tasks.add(TaskOptions.task(tasks.size() + 1, command, settings));
        }
        return new JobSource(here, "-- " + name, name, settings, false, (numbers, reach) -> {
            JobDescription all = JobDescription.of(name, tasks);
            return SweepOptions.isAsked(settings) ? SweepOptions.of(all, settings, here) : all;
        });
    }

    /** "-" is a list on standard input. */
    public static JobSource ofFile(Path here, String given, Optional<Format> chosen, JobOptions settings)
            throws IOException {
        Path file = Path.of(given);
        Format format = chosen.orElseGet(() -> Format.of(given));
        boolean piped = given.equals("-") || given.startsWith("/dev/") || !Files.isRegularFile(file);
        if (!given.equals("-") && (!Files.exists(file) || Files.isDirectory(file))) {
            throw new FavorException(given + (Files.exists(file) ? " is a folder" : " does not exist")
                    + ". Give a task list or a job file, - for standard input, or -- and a command.");
        }
        if (piped && format != Format.LIST) {
            throw new FavorException(
                    "only a task list can come through a pipe. Save the job in a file, and give its name.");
        }

        // A pipe has no lasting name, so lists that come through one are told apart by --name.
        String identity =
                piped ? "-" + settings.text(RunOption.NAME) : file.toRealPath().toString();
        String name = piped ? "stdin" : stem(identity);
        return switch (format) {
            case LIST ->
                new JobSource(
                        here, identity, name, settings, false, (numbers, reach) -> list(given, file, settings, here));
            case TOML -> toml(file, identity, name, settings);
            case SUBMIT -> {
                OverriddenDescription.refuseWhatCannotApply(settings, "a submit file");
                boolean isPrivate = SubmitFile.givesWholeEnvironment(file, here, UserEnvironment.get());
                yield new JobSource(
                        here,
                        identity,
                        name,
                        isPrivate ? settings.with(RunOption.HOME_ONLY) : settings,
                        true,
                        (numbers, reach) -> new OverriddenDescription(
                                SubmitFile.open(
                                        file,
                                        new SubmitContext(
                                                here,
                                                UserEnvironment.get(),
                                                numbers,
                                                reach,
                                                ShellOption.choice(settings, reach))),
                                settings));
            }
            case JDF -> {
                OverriddenDescription.refuseWhatCannotApply(settings, "a JDF");
                JdfFile jdf = JdfFile.open(file);
                yield new JobSource(
                        folderOf(file),
                        identity,
                        jdf.name().map(label -> Texts.brief(label, 100)).orElse(name),
                        settings,
                        true,
                        (numbers, reach) -> new OverriddenDescription(
                                jdf.numbered(() -> numbers.applyAsInt(0)).choosing(ShellOption.choice(settings, reach)),
                                settings));
            }
        };
    }

    /** To be called once the job has read what it wants of standard input. It does not wait for data. */
    public static void noteUnreadInput(Consumer<String> notes) throws IOException {
        if (isInputAPipe() && System.in.available() > 0) {
            notes.accept(
                    "Note: no task gets the data on standard input. For a task for each of its lines, add --each x=@- and write {x};"
                            + " to read it whole, save it in a file.");
        }
    }

    private static boolean hasPipedInput() throws IOException {
        return System.in.available() > 0 || isInputAPipe();
    }

    private static boolean isInputAPipe() throws IOException {
        Path input = Path.of("/proc/self/fd/0");
        return Files.isSymbolicLink(input)
                && Files.readSymbolicLink(input).toString().startsWith("pipe:");
    }

    /** What the job is called. */
    public String jobName() {
        return settings.text(RunOption.NAME).isEmpty() ? name : settings.text(RunOption.NAME);
    }

    /** Returns the same with other digits at the end of its name, unless --name gives that. */
    public JobSource withSuffix(String digits) {
        String stem = command.isEmpty() ? name : StringUtils.substringBeforeLast(name, "-");
        return new JobSource(folder, identity, stem + "-" + digits, settings, listsFiles, tasks, command);
    }

    static String stem(String path) {
        return Texts.brief(JobPaths.name(path).replaceFirst("(?<=.)\\.[^.]*$", ""), 100);
    }

    static JobSource toml(Path file, String identity, String name, JobOptions commandLine) throws IOException {
        Path folder = folderOf(file);
        var toml = new JobToml(file, folder);
        JobOptions settings = commandLine.over(toml.settings());
        Optional<OptionValue> list = toml.list();
        return new JobSource(
                folder,
                identity,
                name,
                settings,
                false,
                (numbers, reach) -> list.isPresent()
                        ? list.get().read(named -> list(named, folder.resolve(named), settings, folder))
                        : SweepOptions.of(
                                JobDescription.of(file.toString(), toml.tasks(commandLine)), settings, folder));
    }

    /** Without a sweep, a list is plain bash, and has no placeholders. */
    private static JobDescription list(String label, Path file, JobOptions settings, Path folder) throws IOException {
        TaskSpec each = TaskOptions.task(0, "", settings);
        var list = label.equals("-")
                ? new TaskList("standard input", System.in, each.transfers(), each.profile())
                : new TaskList(label, Files.newInputStream(file), each.transfers(), each.profile());
        return SweepOptions.isAsked(settings) ? SweepOptions.of(list, settings, folder) : list;
    }

    static Path folderOf(Path file) throws IOException {
        return requireNonNull(file.toAbsolutePath().getParent()).toRealPath();
    }
}
