package org.favorgrid.jobspec.condor;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.favorgrid.base.Require;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;

/** Follows a submit file from one queue statement to the next: its definitions, conditions and includes. */
final class StatementReader implements Closeable {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_INCLUDES = 1000;
    private static final int[] VERSION = {25, 7, 0};
    private static final Pattern DEFINITION = Pattern.compile("(\\+?[\\w.]++)\\s*+(@?=)(.*)", Pattern.DOTALL);
    private static final Pattern KEYWORD = Pattern.compile("([A-Za-z]*+)\\s*+(.*)", Pattern.DOTALL);
    private static final Pattern COMPARISON =
            Pattern.compile("version\\s*([<>]=?|[=!]=)\\s*([0-9]{1,4}(?:\\.[0-9]{1,4}){0,2})");

    private enum Branch {
        TAKEN,
        NOT_YET,
        OVER
    }

    private record Block(SourceLocation opened, Branch branch, boolean pastElse) {}

    private final Deque<SubmitLines> files = new ArrayDeque<>();
    private final Deque<Block> blocks = new ArrayDeque<>();
    private final Map<String, MacroDefinition> defined = new LinkedHashMap<>();
    private final Path folder;
    private final Macros macros;
    private final UnsupportedCommandCheck unsupported;
    private final SubmitWarnings notes;
    private int includes;

    StatementReader(Path folder, Macros macros, UnsupportedCommandCheck unsupported, SubmitWarnings notes) {
        this.folder = folder;
        this.macros = macros;
        this.unsupported = unsupported;
        this.notes = notes;
    }

    /** What the latest call of {@link #nextQueue} defined on its way. */
    Collection<MacroDefinition> defined() {
        return defined.values();
    }

    Optional<QueueStatement> nextQueue() throws IOException {
        defined.clear();
        while (!files.isEmpty()) {
            SubmitLines file = files.element();
            Optional<String> line = file.next();
            if (line.isEmpty()) {
                files.pop().close();
                continue;
            }
            try {
                Optional<QueueStatement> queue = follow(line.get(), file);
                if (queue.isPresent()) {
                    return queue;
                }
            } catch (IllegalArgumentException e) {
                throw file.location().problem(String.valueOf(e.getMessage()));
            }
        }
        if (!blocks.isEmpty()) {
            throw blocks.element().opened().problem("this if has no endif. Add one");
        }
        return Optional.empty();
    }

    private Optional<QueueStatement> follow(String line, SubmitLines file) throws IOException {
        SourceLocation location = file.location();
        Matcher assignment = DEFINITION.matcher(line);
        if (assignment.matches()) {
            String value = assignment.group(3).strip();
            String text = assignment.group(2).equals("=") ? value : file.textUntil("@" + value);
            if (isActive()) {
                var definition = new MacroDefinition(assignment.group(1), text, location);
                macros.define(definition);
                defined.put(Macros.key(definition.name()), definition);
            }
            return Optional.empty();
        }
        Matcher words = KEYWORD.matcher(line);
        String keyword = words.matches() ? words.group(1).toLowerCase(Locale.ROOT) : "";
        String rest = words.group(2);
        if (List.of("if", "elif", "else", "endif").contains(keyword)) {
            branch(keyword, rest, location);
        } else if (!isActive()) {
            return Optional.empty();
        } else if (keyword.equals("queue")) {
            return Optional.of(QueueStatement.parse(macros.expand(rest, location), file, folder));
        } else if (keyword.equals("include") && rest.contains(":")) {
            include(macros.expand(rest, location), location);
        } else if (keyword.equals("warning") && rest.startsWith(":")) {
            notes.add(
                    SubmitWarnings.Kind.WARNING,
                    location,
                    macros.expand(rest.substring(1), location).strip());
        } else if (keyword.equals("error") && rest.startsWith(":")) {
            throw location.problem("the file stops itself with an error: "
                    + Texts.brief(macros.expand(rest.substring(1), location).strip(), 500));
        } else if (keyword.equals("use") && rest.contains(":")) {
            throw location.problem("`use` needs a template from an HTCondor pool. Write its lines here");
        } else {
            throw location.problem("'%s' is neither `name = value` nor a queue statement%s"
                    .formatted(
                            Texts.brief(line, 60),
                            Spelling.nearest(keyword, List.of("queue")).isPresent()
                                    ? "; did you mean `queue`?"
                                    : ". Start a comment with #"));
        }
        return Optional.empty();
    }

    private boolean isActive() {
        return blocks.isEmpty() || blocks.element().branch() == Branch.TAKEN;
    }

    private void branch(String keyword, String condition, SourceLocation location) {
        if (keyword.equals("if")) {
            Require.that(blocks.size() < MAX_DEPTH, "ifs are nested deeper than the limit of 64 levels");
            blocks.push(new Block(location, isActive() ? decide(condition, location) : Branch.OVER, false));
            return;
        }
        Require.that(!blocks.isEmpty(), "this " + keyword + " has no if. Remove it");
        Require.that(
                keyword.equals("elif") || condition.isEmpty() || condition.startsWith("#"),
                "nothing may follow " + keyword + " on its line. For a further condition, write elif");
        Block block = blocks.pop();
        if (!keyword.equals("endif")) {
            Require.that(!block.pastElse(), "this " + keyword + " follows an else. End that with endif");
            boolean last = keyword.equals("else");
            Branch next =
                    block.branch() != Branch.NOT_YET ? Branch.OVER : last ? Branch.TAKEN : decide(condition, location);
            blocks.push(new Block(block.opened(), next, last));
        }
    }

    private Branch decide(String condition, SourceLocation location) {
        boolean negated = condition.startsWith("!");
        String written = condition.substring(negated ? 1 : 0).strip();
        String text = macros.expand(written, location).strip().toLowerCase(Locale.ROOT);
        Matcher comparison = COMPARISON.matcher(text);
        boolean holds;
        if (text.equals("defined") || text.startsWith("defined ") || text.startsWith("defined\t")) {
            String name = text.substring("defined".length()).strip();
            holds = written.contains("$(")
                    ? !name.isEmpty()
                    : macros.written(name).isPresent();
        } else if (comparison.matches()) {
            int[] given = Arrays.stream(comparison.group(2).split("\\.", -1))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            int order = Arrays.compare(Arrays.copyOf(VERSION, given.length), given);
            holds = SubmitValues.truth(order + comparison.group(1) + 0);
        } else {
            holds = !text.isEmpty() && SubmitValues.truth(text);
        }
        return holds != negated ? Branch.TAKEN : Branch.NOT_YET;
    }

    private void include(String words, SourceLocation location) throws IOException {
        String options =
                words.substring(0, Math.max(0, words.indexOf(':'))).strip().toLowerCase(Locale.ROOT);
        String name = words.substring(words.indexOf(':') + 1).strip();
        Require.that(
                !options.contains("command") && !name.endsWith("|"),
                "this include would run a command, and reading a job runs none. Save its output in a file, and include that");
        Require.that(options.isEmpty() || options.equals("ifexist"), "write an include as `include : FILE`");
        Path file = folder.resolve(name);
        if (options.isEmpty() || Files.exists(file)) {
            Require.that(
                    Files.isRegularFile(file),
                    "there is no file " + Texts.brief(name, 200) + " in " + folder + ". Check its name");
            Require.that(
                    files.size() < MAX_DEPTH && ++includes <= MAX_INCLUDES,
                    "includes pass the limit of 64 levels or 1,000 files. Check that no file includes itself");
            enter(file, name, location.outermost());
        }
    }

    /** Goes on with this file's lines, and returns its start. The last argument is the line that includes it, or zero. */
    SourceLocation enter(Path file, String label, int includedAt) throws IOException {
        SubmitLines.forEach(file, label, unsupported::noteMentions);
        files.push(new SubmitLines(file, label, includedAt));
        return files.element().location();
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(files.toArray(Closeable[]::new));
    }
}
