package org.favorgrid.jobspec.jdf;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.jdf.JdfClauses.Copy;
import org.favorgrid.jobspec.jdf.JdfClauses.Guard;
import org.favorgrid.jobspec.jdf.JdfClauses.Verb;
import org.favorgrid.store.BoundedLineReader;

/** Parses a JDF file. It reads the job's header at once, and then one task whenever it is asked. */
final class JdfParser {
    static final int MAX_COPIES = 10_000;

    private static final List<String> CLAUSES = List.of("label", "requirements", "init", "remote", "final", "check");
    private static final List<String> HEADINGS =
            Stream.concat(Stream.of("job", "task"), CLAUSES.stream()).toList();
    private static final Pattern HEADING = Pattern.compile("\\w++\\h*+:");

    private final JdfCursor cursor;
    private final JdfWarnings notes;
    private final String label;
    private final Optional<String> requirements;
    private final JdfClauses defaults;

    JdfParser(BoundedLineReader lines, JdfWarnings notes) {
        this.notes = notes;
        cursor = new JdfCursor(lines);
        if (!heading("job")) {
            cursor.intact(cursor.keyword());
            throw cursor.syntaxError("a JDF file starts with `job :`, and this one "
                    + (cursor.atEnd() ? "is empty" : "starts with " + cursor.shown()));
        }
        int start = cursor.line();
        label = heading("label") ? cursor.name() : "";
        requirements = heading("requirements") ? readRequirements() : Optional.empty();
        defaults = clauses(JdfClauses.NONE);
        if (cursor.atEnd()) {
            throw new JdfSyntaxException(start, "the job has no task. Add a line `task :` for each one");
        }
    }

    /** The job's label, or nothing. */
    String label() {
        return label;
    }

    /** The job's requirements, as a requirement expression. */
    Optional<String> requirements() {
        return requirements;
    }

    /** The next task's clauses, with those that it inherits from the job. */
    Optional<JdfClauses> nextTask() {
        if (!heading("task")) {
            return Optional.empty();
        }
        JdfClauses task = clauses(defaults);
        if (task.remote().isEmpty()) {
            throw new JdfSyntaxException(
                    task.line(), "the task has no command. Give it, or the job, a line `remote : COMMAND`");
        }
        return Optional.of(task);
    }

    private Optional<String> readRequirements() {
        Optional<String> condition = JdfCondition.read(cursor, notes);
        cursor.endLine("Join comparisons with `and` or `or`");
        return condition;
    }

    private JdfClauses clauses(JdfClauses inherited) {
        int line = cursor.line();
        var clauses = new JdfClauses(
                line,
                heading("init") ? copies(List.of(Verb.PUT, Verb.STORE)) : inherited.init(),
                heading("remote") ? cursor.command() : inherited.remote(),
                heading("final") ? copies(List.of(Verb.GET)) : inherited.finish(),
                heading("check") ? cursor.command() : inherited.check());
        if (!cursor.keyword().equals("task") && !cursor.atEnd()) {
            throw stray();
        }
        return clauses;
    }

    private boolean heading(String keyword) {
        if (!cursor.takeKeyword(keyword)) {
            return false;
        }
        if (!cursor.take(':')) {
            throw cursor.syntaxError(
                    cursor.take('=')
                            ? "`%s =` belongs to an older dialect, which OurGrid does not read either. Write `%s :`, and no `;` at the end"
                                    .formatted(keyword, keyword)
                            : "`" + keyword + "` needs a colon after it");
        }
        return true;
    }

    private List<Copy> copies(List<Verb> verbs) {
        List<Copy> copies = new ArrayList<>();
        addCopies(verbs, Optional.empty(), copies);
        while (cursor.takeKeyword("if")) {
            int line = cursor.line();
            String condition = JdfCondition.read(cursor, notes)
                    .orElseThrow(() -> cursor.syntaxError("`if` needs a condition on its line"));
            if (!cursor.takeKeyword("then")) {
                throw new JdfSyntaxException(line, "`if` needs `then` after its condition");
            }
            addCopies(verbs, Optional.of(new Guard(condition, true)), copies);
            if (cursor.takeKeyword("else")) {
                addCopies(verbs, Optional.of(new Guard(condition, false)), copies);
            }
            if (!cursor.takeKeyword("endif")) {
                throw cursor.keyword().equals("if")
                        ? cursor.syntaxError(
                                "an `if` cannot be inside another. Close the first with `endif`, and join conditions with `and`")
                        : new JdfSyntaxException(line, "this `if` has no `endif` after its transfers. Add one");
            }
            addCopies(verbs, Optional.empty(), copies);
        }
        cursor.takeKeyword("none");
        return copies;
    }

    private void addCopies(List<Verb> allowed, Optional<Guard> guard, List<Copy> copies) {
        for (Optional<Verb> next = verb(); next.isPresent(); next = verb()) {
            boolean get = next.get() == Verb.GET;
            String keyword = cursor.keyword();
            if (!allowed.contains(next.get())) {
                throw cursor.syntaxError(
                        "`%s` belongs under `%s :`. Move it there".formatted(keyword, get ? "final" : "init"));
            }
            if (copies.size() == MAX_COPIES) {
                throw cursor.syntaxError(
                        "the clause has more than the limit of 10,000 transfers. Pack the files into an archive");
            }
            cursor.takeKeyword(keyword);
            int line = cursor.line();
            String from = cursor.word();
            String to = cursor.word();
            if (from.isEmpty() || to.isEmpty()) {
                throw cursor.syntaxError("`%s` needs two paths on its line: %s"
                        .formatted(keyword, get ? "the worker's, then yours" : "yours, then the worker's"));
            }
            cursor.endLine("`" + keyword + "` takes two paths; put one that has spaces in double quotes");
            copies.add(new Copy(line, next.get(), get ? to : from, get ? from : to, guard));
        }
    }

    private Optional<Verb> verb() {
        String keyword = cursor.keyword();
        return Stream.of(Verb.values())
                .filter(verb -> verb.name().equalsIgnoreCase(keyword))
                .findFirst();
    }

    private JdfSyntaxException stray() {
        String keyword = cursor.keyword();
        if (keyword.equals("job")) {
            return cursor.syntaxError("a file holds one job. Move the second to a file of its own");
        }
        if (CLAUSES.contains(keyword)) {
            return cursor.syntaxError(
                    "`%s` is repeated or out of place. The order is %s, each at most once, and the first two are for the job alone"
                            .formatted(keyword, String.join(", ", CLAUSES)));
        }
        if (List.of("then", "else", "endif").contains(keyword)) {
            return cursor.syntaxError("`" + keyword + "` has no `if` before it. Add one, or remove it");
        }
        if (!cursor.look(HEADING).isEmpty()) {
            return cursor.syntaxError(
                    "`" + Texts.brief(keyword, 40) + "` is no clause of a JDF file" + Spelling.hint(keyword, HEADINGS));
        }
        return cursor.syntaxError(cursor.shown()
                + " is in no clause. A command goes on the line of `remote :`, and transfers under `init :` or `final :`."
                + " The later dialect of Arrebol and Iguassu, with bare commands, is not read");
    }
}
