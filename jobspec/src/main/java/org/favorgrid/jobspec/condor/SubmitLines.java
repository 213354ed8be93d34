package org.favorgrid.jobspec.condor;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.store.BoundedLineReader;
import org.favorgrid.store.TextFiles;

/** Reads the lines of one submit file, leaving out comments and joining continued lines. */
final class SubmitLines implements Closeable {
    private static final int MAX_MEBIBYTES = 64;

    private final String label;
    private final int includedAt;
    private final BoundedLineReader rest;
    private int first;

    /** The last argument is the line of the submit file that includes it, or zero. */
    SubmitLines(Path file, String label, int includedAt) throws IOException {
        this.label = label;
        this.includedAt = includedAt;
        rest = BoundedLineReader.ofJobFile(file, label, MAX_MEBIBYTES);
    }

    /** Reads a file through once, ahead of its statements. */
    static void forEach(Path file, String label, Consumer<String> action) throws IOException {
        try (BoundedLineReader lines = BoundedLineReader.ofJobFile(file, label, MAX_MEBIBYTES)) {
            lines.forEachRemaining(action);
        }
    }

    /** Where the latest statement began. */
    SourceLocation location() {
        return new SourceLocation(label, Math.max(1, first), includedAt == 0 ? first : includedAt);
    }

    Optional<String> next() {
        var joined = new StringBuilder();
        while (rest.hasNext()) {
            String line = rest.next().strip();
            boolean comment = line.startsWith("#");
            boolean continues = line.endsWith("\\");
            if (joined.isEmpty() && (comment || line.isEmpty())) {
                continue;
            }
            first = joined.isEmpty() ? rest.number() : first;
            joined.append(line, 0, comment ? 0 : line.length() - (continues ? 1 : 0));
            checkLength(joined, location());
            if (!continues) {
                break;
            }
        }
        return joined.isEmpty()
                ? Optional.empty()
                : Optional.of(checked(joined.toString().strip(), location()));
    }

    /** The lines before the next that starts with the mark, as one text. */
    String textUntil(String mark) {
        SourceLocation opened = location();
        var text = new StringBuilder();
        until(mark, line -> checkLength(text.append(text.isEmpty() ? "" : "\n").append(line), opened));
        return text.toString();
    }

    /** Hands over the lines before the next that starts with the mark. */
    void until(String mark, Consumer<String> block) {
        SourceLocation opened = location();
        for (Optional<String> line = next(); line.isPresent(); line = next()) {
            if (line.get().startsWith(mark)) {
                return;
            }
            block.accept(line.get());
        }
        throw opened.problem("this is never closed. End it with a line that starts with " + Texts.brief(mark, 40));
    }

    @Override
    public void close() throws IOException {
        rest.close();
    }

    private static void checkLength(StringBuilder statement, SourceLocation location) {
        if (statement.length() > BoundedLineReader.MAX_JOB_LINE_CHARS) {
            throw location.problem(
                    "this goes on past the limit of 4 MiB. Check where it ends, or move the data to a file");
        }
    }

    static String checked(String line, SourceLocation location) {
        if (!TextFiles.isText(line)) {
            throw location.problem("this is not UTF-8 text. Save the file as UTF-8");
        }
        return line;
    }
}
