package org.favorgrid.jobspec.condor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.BoundedLineReader;
import org.favorgrid.store.TextFiles;
import org.jspecify.annotations.Nullable;

/**
 * A parsed {@code queue} statement, which makes {@code count} jobs for each item.
 *
 * @param variables none if it has no items
 * @param items read only as they are needed
 * @param closer closes the file that they come from
 */
record QueueStatement(
        SourceLocation location, int count, List<String> variables, Iterator<Item> items, Runnable closer) {
    private static final int MAX_LIST_MEBIBYTES = 256;
    private static final int MAX_VARIABLES = 1000;
    private static final Pattern KEYWORD = Pattern.compile("(?i)(?<![^\\s,])(in|from|matching)(?![^\\s(\\[])");
    private static final Pattern WORD = Pattern.compile("[^\\s,]++");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][\\w.]*+");
    private static final Pattern KIND = Pattern.compile("(?i)(files|dirs|any)(?![^\\s(\\[])");
    private static final Pattern SLICE =
            Pattern.compile("\\[\\s*+(-?[0-9]{1,9})?\\s*+:\\s*+(-?[0-9]{1,9})?\\s*+(?::\\s*+(-?[0-9]{1,9})?\\s*+)?]");
    private static final Pattern SEPARATOR = Pattern.compile("\\s*+,\\s*+|\\s++");

    /** The index is its position before any slice. */
    record Item(long index, String row) {}

    /** One for each variable. The last takes the rest of the row. */
    List<String> values(Item item) {
        List<String> values = new ArrayList<>(List.of(SEPARATOR.split(item.row(), Math.max(1, variables.size()))));
        values.addAll(Collections.nCopies(Math.max(0, variables.size() - values.size()), ""));
        return values;
    }

    /** The text is what follows the word queue. A list in parentheses may go on in the file. */
    static QueueStatement parse(String text, SubmitLines file, Path folder) throws IOException {
        SourceLocation location = file.location();
        Matcher keyword = KEYWORD.matcher(text);
        if (!keyword.find()) {
            return new QueueStatement(
                    location, count(text), List.of(), List.of(new Item(0, "")).iterator(), () -> {});
        }
        String head = text.substring(0, keyword.start());
        List<String> variables = new ArrayList<>();
        int countEnd = 0;
        for (Matcher word = WORD.matcher(head); word.find(); ) {
            variables.add(word.group());
            if (!VARIABLE.matcher(word.group()).matches()) {
                variables.clear();
                countEnd = word.end();
            }
        }
        Require.that(variables.size() <= MAX_VARIABLES, "a queue statement can have at most 1,000 variables");
        int count = count(head.substring(0, countEnd));
        String mode = keyword.group(1).toLowerCase(Locale.ROOT);
        String rest = text.substring(keyword.end()).strip();
        Matcher kind = KIND.matcher(rest);
        String wanted =
                mode.equals("matching") && kind.lookingAt() ? kind.group().toLowerCase(Locale.ROOT) : "";
        rest = rest.substring(wanted.length()).strip();
        Matcher slice = SLICE.matcher(rest);
        boolean sliced = slice.lookingAt();
        rest = rest.substring(sliced ? slice.end() : 0).strip();
        Require.that(
                !rest.isEmpty(), "nothing follows `" + mode + "`. Give the items, or open a list with ( on this line");

        IOSupplier<Stream<String>> rows = rows(mode, wanted, rest, file, folder);
        long size;
        try (Stream<String> counted = rows.get()) {
            size = counted.count();
        }
        long start = sliced ? bound(slice.group(1), 0, size) : 0;
        long stop = sliced ? bound(slice.group(2), size, size) : size;
        long step = sliced && slice.group(3) != null ? Long.parseLong(slice.group(3)) : 1;
        Require.that(step > 0, "a slice's step must be 1 or more");
        Require.that(
                (stop - start + step - 1) / step * count <= Limits.TASKS,
                "this queues more than the limit of 100,000,000 tasks. Split the job");
        Stream<String> opened = rows.get();
        Iterator<String> all = opened.iterator();
        Iterator<Item> items = LongStream.range(0, count == 0 ? 0 : stop)
                .mapToObj(index -> new Item(index, all.next()))
                .filter(item -> item.index() >= start && (item.index() - start) % step == 0)
                .iterator();
        return new QueueStatement(
                location, count, variables.isEmpty() ? List.of("Item") : variables, items, opened::close);
    }

    private static int count(String text) {
        try {
            return text.isBlank() ? 1 : (int) SubmitValues.whole(text.strip(), 0, Limits.TASKS);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the queue count " + e.getMessage()
                            + ". Write `queue 10`, `queue x in a, b` or `queue x from FILE`",
                    e);
        }
    }

    private static long bound(@Nullable String given, long otherwise, long size) {
        long at = given == null ? otherwise : Long.parseLong(given);
        return Math.max(0, Math.min(size, at < 0 ? size + at : at));
    }

    private static IOSupplier<Stream<String>> rows(
            String mode, String wanted, String rest, SubmitLines file, Path folder) throws IOException {
        if (mode.equals("from") && !rest.startsWith("(")) {
            return listed(rest, folder);
        }
        var lines = new PackedLines();
        if (!rest.startsWith("(")) {
            lines.add(rest);
        } else if (rest.endsWith(")")) {
            lines.add(rest.substring(1, rest.length() - 1));
        } else {
            lines.add(rest.substring(1));
            file.until(")", lines::add);
        }
        if (mode.equals("from")) {
            return () -> lines.split(String::lines).map(String::strip).filter(row -> !row.isEmpty());
        }
        IOSupplier<Stream<String>> words =
                () -> lines.split(piece -> WORD.matcher(piece).results().map(MatchResult::group));
        return mode.equals("in") ? words : QueueFileMatcher.paths(words.get().iterator(), wanted, folder)::stream;
    }

    private static IOSupplier<Stream<String>> listed(String name, Path folder) throws IOException {
        Require.that(
                !name.endsWith("|") && !name.equals("-"),
                "this would take its items from a command, and reading a job runs none. Save its output in a file, and queue from that");
        Path list = folder.resolve(name);
        Require.that(
                Files.isRegularFile(list),
                "there is no file " + Texts.brief(name, 200) + " in " + folder + ". Check its name");
        boolean blank = true;
        try (BoundedLineReader lines = BoundedLineReader.ofJobFile(list, name, MAX_LIST_MEBIBYTES)) {
            while (lines.hasNext()) {
                String line = lines.next();
                if (!TextFiles.isText(line)) {
                    throw new IllegalArgumentException(name + " is not UTF-8 text. Save it as that");
                }
                blank &= line.isBlank();
            }
        }
        Require.that(!blank, name + " is empty. Give it a line for each item");
        // A spreadsheet saves an empty row as commas.
        return () -> BoundedLineReader.ofJobFile(list, name, MAX_LIST_MEBIBYTES).stream()
                .map(String::strip)
                .filter(row -> !StringUtils.containsOnly(row, ", \t"));
    }
}
