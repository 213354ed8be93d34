package org.favorgrid.jobspec.list;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.store.BoundedLineReader;
import org.favorgrid.store.TextFiles;
import org.jspecify.annotations.Nullable;

/**
 * Reads a task list, which has one shell command on each line. It skips blank lines and comments, and joins continued
 * lines.
 */
public final class TaskList implements JobDescription {
    public static final String NO_DAGS =
            "a DAGMan file, which FavorGrid does not run. Run its submit files one after another, or write a task list with a line that is just `wait` between its levels";

    private static final int COMMANDS_EXAMINED = 50;
    private static final Pattern CMD_COMMENT = Pattern.compile("(?is)\\s*+(@?rem(\\s.*)?|::.*|@?echo off\\s*+)");
    private static final Pattern OTHER_FORMAT = Pattern.compile(
            "(?<submit>(executable|universe)\\s*=\\s*\\S+)|(?<dag>(?-i:JOB|Job|SUBDAG EXTERNAL|SPLICE)\\s+\\S+\\s+\\S+\\.(sub|submit|condor|dag)\\b.*|(?-i:PARENT\\s.*\\sCHILD\\s.*))|(?<jdf>(job|task)\\s*:(\\s.*)?)|command\\s+=\\s*[\"'\\[].*|\\[\\[task]]|\\[each]",
            Pattern.CASE_INSENSITIVE);

    private final String label;
    private final BoundedLineReader lines;
    private final TaskTransfers transfers;
    private final TaskProfile profile;

    private int commands;

    /** The label is how messages name the list. Every task has the same transfers and profile. */
    public TaskList(String label, InputStream in, TaskTransfers transfers, TaskProfile profile) throws IOException {
        this.label = label;
        this.transfers = transfers;
        this.profile = profile;
        lines = new BoundedLineReader(TextFiles.open(in), Limits.COMMAND_BYTES, this::tooLong);
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public Optional<TaskSpec> next() throws IOException {
        for (String text = readLine(); text != null; text = readLine()) {
            if (text.isBlank()
                    || text.stripLeading().startsWith("#")
                    || (profile.shell() == TaskShell.CMD
                            && CMD_COMMENT.matcher(text).matches())) {
                Optional<String> directive = ForeignDirectiveCheck.refusal(text.strip());
                if (directive.isPresent()) {
                    throw problem(lines.number(), directive.get());
                }
                continue;
            }
            if (!profile.hasEngine()) {
                refuseOtherFormat(text.strip());
            }
            int first = lines.number();
            var command = new StringBuilder(check(text));
            while (profile.isBash() && text.endsWith("\\") && ShellReader.continues(command.toString())) {
                text = readLine();
                if (text == null) {
                    throw problem(
                            first,
                            "the last line ends with a backslash, which continues it into nothing. Remove the backslash.");
                }
                checkLength(first, command.append('\n').append(check(text)));
            }
            checkLength(first, command);
            return Optional.of(new TaskSpec(first, command.toString(), Map.of(), transfers, profile));
        }
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    /** Run as shell lines, a job file of another kind would only fail in puzzling ways. */
    private void refuseOtherFormat(String text) {
        if (++commands > COMMANDS_EXAMINED) {
            return;
        }
        Matcher sign = OTHER_FORMAT.matcher(text);
        if (sign.matches()) {
            if (sign.group("dag") != null) {
                throw problem(lines.number(), "this is " + NO_DAGS);
            }
            String format = sign.group("submit") != null ? "submit" : sign.group("jdf") != null ? "jdf" : "toml";
            throw problem(
                    lines.number(),
                    "this looks like a job file, and not a shell command. Add --format " + format + ".");
        }
    }

    private String check(String text) {
        if (!TextFiles.isText(text)) {
            throw problem(
                    lines.number(),
                    "this line is not UTF-8 text. Save the list as UTF-8, with one shell command a line.");
        }
        return text;
    }

    private void checkLength(int line, CharSequence command) {
        if (command.length() > Limits.COMMAND_BYTES / 3
                && command.toString().getBytes(UTF_8).length > Limits.COMMAND_BYTES) {
            throw tooLong(line);
        }
    }

    private FavorException tooLong(int line) {
        return problem(
                line,
                "the command is longer than the limit of 100 KiB. Move it into a script, or its data into a file.");
    }

    private @Nullable String readLine() throws IOException {
        try {
            return lines.hasNext() ? lines.next() : null;
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
