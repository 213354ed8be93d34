package org.favorgrid.broker.describe.jdf;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.favorgrid.broker.describe.Description;
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Needs;
import org.favorgrid.store.TextLines;

/** An OurGrid job description file. Its local paths are relative to its own folder, which is to be the job folder. */
public final class Jdf implements Description {
    static final int MOST_MEBIBYTES = 64;

    private final String label;
    private final TextLines lines;
    private final Notes notes;
    private final Parser parser;
    private final Tasks tasks;
    private IntSupplier numbering = () -> 1;
    private int number;
    private int made;

    private Jdf(Path file, TextLines lines) {
        this.lines = lines;
        label = file.toString();
        notes = new Notes(label);
        try {
            parser = new Parser(lines, notes);
        } catch (Mistake mistake) {
            throw problem(mistake);
        }
        Needs needs = parser.requirements()
                .map(condition -> Needs.NONE.and(new Needs.Requirement(condition, "")))
                .orElse(Needs.NONE);
        tasks = new Tasks(needs, new HomeFiles(file.toAbsolutePath().resolveSibling("")), notes);
    }

    /** Reads the job's own clauses. A mistake in a task shows when {@link #next} reaches it. */
    public static Jdf open(Path file) throws IOException {
        TextLines lines = TextLines.ofJobFile(file, file.toString(), MOST_MEBIBYTES);
        try {
            return new Jdf(file, lines);
        } catch (RuntimeException e) {
            lines.close();
            throw e;
        }
    }

    /** Gives {@code $JOB} its value, which is asked for when the first task is read. */
    public Jdf numbered(IntSupplier jobNumber) {
        numbering = jobNumber;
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
            Optional<Clauses> task = parser.nextTask();
            number = made == 0 ? numbering.getAsInt() : number;
            return task.isEmpty() ? Optional.empty() : Optional.of(tasks.make(task.get(), new Numbers(number, ++made)));
        } catch (Mistake mistake) {
            throw problem(mistake);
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

    private FavorException problem(Mistake mistake) {
        return problem(mistake.line(), String.valueOf(mistake.getMessage()));
    }
}
