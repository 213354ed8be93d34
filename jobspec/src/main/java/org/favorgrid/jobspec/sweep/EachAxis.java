package org.favorgrid.jobspec.sweep;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;

/**
 * The values of one parameter of a sweep, as {@code --each NAME=VALUES} gives them. Bad values are an
 * IllegalArgumentException.
 */
public final class EachAxis implements SweepAxis {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_-]{0,99}");
    private static final String BLANKS = "\\s" + ValueFile.UNSEEN;
    private static final Pattern ITEM =
            Pattern.compile("(?:^|,)[%s]*+((?:[%1$s]*+(?:[^\\\\,%1$s]|\\\\.?))*+)".formatted(BLANKS), Pattern.DOTALL);
    private static final Pattern SPECIAL = Pattern.compile("[\\\\,*?\\[@." + BLANKS + "]");

    private final String name;
    private final long size;
    private final Iterable<String> values;

    private EachAxis(String name, long size, Iterable<String> values) {
        this.name = name;
        this.size = size;
        this.values = values;
    }

    /**
     * Reads {@code @FILE}, or a list of ranges, patterns and plain values.
     *
     * @param base where a file's name starts from
     */
    public static EachAxis of(String name, String text, Path base, BashGlobber globs, Consumer<String> notes)
            throws IOException {
        Require.that(
                NAME.matcher(name).matches(),
                "a parameter's name is letters, digits, _ and -, and starts with a letter. Write it like n=1..100");
        Require.that(!text.isBlank(), "it has no values. Write it like %s=1..100 or %1$s=a,b,c".formatted(name));
        if (text.startsWith("@")) {
            return lines(name, ValueFile.read(text.substring(1), base, notes));
        }
        // Only patterns and ranges are kept apart, since a list of a million plain values must take no more room than
        // its text.
        Map<String, List<String>> expanded = new HashMap<>();
        long size = 0;
        for (Iterator<String> items = items(text).iterator(); items.hasNext(); ) {
            String item = items.next();
            Optional<List<String>> values =
                    Glob.isPattern(item) ? Optional.of(globs.expand(item)) : ValueRange.parse(item);
            values.ifPresent(several -> expanded.put(item, several));
            size += values.map(List::size).orElse(1);
        }
        return new EachAxis(
                name,
                size,
                () -> chain(items(text)
                        .map(item -> expanded.getOrDefault(item, List.of(Glob.unescape(item))))
                        .iterator()));
    }

    /** The text that stands for these values as they are. */
    public static String listing(List<String> values) {
        return values.stream()
                .map(value -> SPECIAL.matcher(value).replaceAll("\\\\$0"))
                .collect(Collectors.joining(","));
    }

    /** The file or the first pattern that the values come from, or nothing if they are all spelt out. */
    public static String origin(String text) {
        return text.startsWith("@")
                ? text
                : items(text).filter(Glob::isPattern).findFirst().orElse("");
    }

    private static Stream<String> items(String text) {
        // The blank lets a first item be empty.
        return ITEM.matcher(" " + text).results().map(item -> item.group(1));
    }

    private static EachAxis lines(String name, ValueFile file) {
        long number = 0;
        for (Iterator<String> all = file.open().lines().iterator(); all.hasNext(); ) {
            number++;
            if (ValueFile.COMMENT.matcher(all.next()).matches()) {
                throw file.problem(
                        number,
                        "this line starts with #, and may be a comment or a value. Remove it; to keep it as a value, put \\ before the #");
            }
        }
        Supplier<Stream<String>> lines = () -> file.open()
                .lines()
                .map(line -> ValueFile.withoutUnseenEnds(line.strip()))
                .filter(line -> !line.isEmpty())
                .map(line -> line.startsWith("\\#")
                                && ValueFile.COMMENT.matcher(line.substring(1)).matches()
                        ? line.substring(1)
                        : line);
        long size = lines.get().count();
        Require.that(size > 0, file.label() + " is empty. Write one value a line");
        return new EachAxis(name, size, () -> lines.get().iterator());
    }

    /** A stream's flatMap would hold a whole range in memory. */
    private static Iterator<String> chain(Iterator<List<String>> parts) {
        return new Iterator<>() {
            private Iterator<String> part = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                return part.hasNext() || parts.hasNext();
            }

            @Override
            public String next() {
                part = part.hasNext() ? part : parts.next().iterator();
                return part.next();
            }
        };
    }

    @Override
    public List<String> names() {
        return List.of(name);
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public Iterator<List<String>> rows() {
        return Stream.generate(values.iterator()::next)
                .limit(size)
                .map(List::of)
                .iterator();
    }
}
