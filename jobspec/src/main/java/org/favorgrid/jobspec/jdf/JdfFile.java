package org.favorgrid.jobspec.jdf;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.store.BoundedLineReader;

/**
 * Reads an OurGrid job description file (JDF) as a job description. Its local paths are relative to its own folder,
 * which becomes the job folder.
 */
public final class JdfFile implements JobDescription {
    static final int MAX_MEBIBYTES = 64;

    private final String label;
    private final BoundedLineReader lines;
    private final JdfWarnings notes;
    private final JdfParser parser;
    private final JdfTaskBuilder tasks;
    private IntSupplier numbering = () -> 1;
    private ShellChoice choice = ShellChoice.OPEN;
    private int number;
    private int made;

    private JdfFile(Path file, BoundedLineReader lines) {
        this.lines = lines;
        label = file.toString();
        notes = new JdfWarnings(label);
        try {
            parser = new JdfParser(lines, notes);
        } catch (JdfSyntaxException syntaxError) {
            throw problem(syntaxError);
        }
        TaskNeeds needs = parser.requirements()
                .map(condition -> TaskNeeds.NONE.and(new TaskNeeds.Requirement(condition, "")))
                .orElse(TaskNeeds.NONE);
        tasks = new JdfTaskBuilder(
                needs, new JdfLocalFiles(file.toAbsolutePath().resolveSibling("")), notes);
    }

    /** Reads the job's own clauses. A mistake in a task shows when {@link #next} reaches it. */
    public static JdfFile open(Path file) throws IOException {
        BoundedLineReader lines = BoundedLineReader.ofJobFile(file, file.toString(), MAX_MEBIBYTES);
        try {
            return new JdfFile(file, lines);
        } catch (RuntimeException e) {
            lines.close();
            throw e;
        }
    }

    /** Gives {@code $JOB} its value, which is asked for when the first task is read. */
    public JdfFile numbered(IntSupplier jobNumber) {
        numbering = jobNumber;
        return this;
    }

    /** Lets the run's options have a say in which system each task is for. */
    public JdfFile choosing(ShellChoice given) {
        choice = given;
        return this;
    }

    /** The job's label as written, which may be any text. */
    public Optional<String> name() {
        return Optional.of(parser.label()).filter(name -> !name.isEmpty());
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public Optional<TaskSpec> next() throws IOException {
        try {
            Optional<JdfClauses> task = parser.nextTask();
            number = made == 0 ? numbering.getAsInt() : number;
            return task.isEmpty() ? Optional.empty() : Optional.of(make(task.get()));
        } catch (JdfSyntaxException syntaxError) {
            throw problem(syntaxError);
        }
    }

    @Override
    public List<String> notes() {
        return notes.all();
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    private TaskSpec make(JdfClauses clauses) throws IOException {
        try {
            return tasks.make(clauses, new JdfNumbers(number, ++made), choice);
        } catch (IllegalArgumentException e) {
            throw problem(clauses.line(), String.valueOf(e.getMessage()));
        }
    }

    private FavorException problem(JdfSyntaxException syntaxError) {
        return problem(syntaxError.line(), String.valueOf(syntaxError.getMessage()));
    }
}
