package org.favorgrid.jobspec.condor;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/** Holds the macros that a submit file has defined so far, and expands references to them. Names ignore case. */
final class Macros {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_CHARS = 1 << 20;

    /** Characters that one expansion may handle. Each reference costs 100 more, so that empty ones count too. */
    private static final long BUDGET = 16 << 20;

    /** Characters that macros which extend themselves may copy, over the whole file. */
    private static final long MAX_COPIED = 100 << 20;

    private static final int MAX_MACROS = 100_000;

    /** Of all macros' names and texts. */
    private static final long MAX_HELD_CHARS = 32 << 20;

    private static final Pattern OPENING = Pattern.compile("\\$(\\$|[A-Za-z_]*+)\\(");
    private static final Pattern NAME = Pattern.compile("[\\w.]++");
    private static final Pattern PLAIN_REFERENCE = Pattern.compile("\\$\\(([\\w.]++)(?::([^()]*+))?\\)");

    /** HTCondor fills these in from its clock or its configuration, so that empty would be wrong. */
    private static final Set<String> FROM_THE_POOL = Set.of(
            "submit_time",
            "year",
            "month",
            "day",
            "arch",
            "opsys",
            "opsysver",
            "opsysandver",
            "opsysmajorver",
            "islinux",
            "iswindows",
            "spool",
            "full_hostname",
            "filesystem_domain",
            "uid_domain");

    private final Map<String, MacroDefinition> defined = new HashMap<>();
    private final MacroFunctions functions;
    private final SubmitWarnings notes;
    private Map<String, MacroDefinition> ofJob = Map.of();
    private long held;
    private long copied;
    private long spent;

    Macros(Path folder, Map<String, String> environment, SubmitWarnings notes) {
        functions = new MacroFunctions(folder, environment, notes);
        this.notes = notes;
    }

    /** {@code +Name} is {@code MY.Name}. */
    static String key(String name) {
        return (name.startsWith("+") ? "my." + name.substring(1) : name).toLowerCase(Locale.ROOT);
    }

    /** A reference to itself means its value until now. All others wait for a job. */
    void define(MacroDefinition definition) {
        String key = key(definition.name());
        Optional<String> before = written(key).map(MacroDefinition::text);
        String text = PLAIN_REFERENCE.matcher(definition.text()).replaceAll(reference -> {
            if (!key(reference.group(1)).equals(key)) {
                return "$0";
            }
            String value = before.orElse(Objects.requireNonNullElse(reference.group(2), ""));
            copied += value.length();
            Require.that(
                    value.length() <= MAX_CHARS && copied <= MAX_COPIED,
                    definition.name()
                            + " grows past the limit of 1 MiB, or 100 MiB over all its steps. Name a folder, or move the data to a file");
            return Matcher.quoteReplacement(value);
        });
        MacroDefinition replaced =
                defined.put(key, new MacroDefinition(definition.name(), text, definition.location()));
        held += text.length()
                + (replaced == null ? key.length() : -replaced.text().length());
        Require.that(
                defined.size() <= MAX_MACROS && held <= MAX_HELD_CHARS,
                "the macros pass the limit of 100,000, or of 32 MiB in all. Move the data to a file, and queue from that");
    }

    /** One job's own macros, by their keys. They hide the file's. */
    void enter(Map<String, MacroDefinition> job) {
        ofJob = job;
    }

    /** Not yet expanded. As in HTCondor, an empty macro is an unset one. */
    Optional<MacroDefinition> written(String key) {
        return Optional.ofNullable(ofJob.getOrDefault(key, defined.get(key)))
                .filter(definition -> !definition.text().isEmpty());
    }

    Optional<MacroDefinition> expanded(String key) {
        return written(key)
                .map(definition -> new MacroDefinition(
                        definition.name(),
                        definition
                                .read(text -> expand(text, definition.location()))
                                .strip(),
                        definition.location()))
                .filter(definition -> !definition.text().isEmpty());
    }

    /** Throws an IllegalArgumentException. */
    String expand(String text, SourceLocation location) {
        spent = 0;
        return expand(text, location, 0);
    }

    private String expand(String text, SourceLocation location, int depth) {
        spend(100 + text.length());
        if (text.indexOf('$') < 0) {
            return text;
        }
        Require.that(
                depth < MAX_DEPTH,
                "macros are nested deeper than the limit of 64 levels. Check that no two refer to each other");
        var result = new StringBuilder();
        int done = 0;
        Matcher opening = OPENING.matcher(text);
        for (int from = 0; opening.find(from); ) {
            int close = closing(text, opening.end());
            Optional<String> value = close < 0
                    ? Optional.empty()
                    : reference(opening.group(1), text.substring(opening.end(), close), location, depth + 1);
            from = value.isPresent() ? close + 1 : opening.end();
            if (value.isPresent()) {
                result.append(text, done, opening.start()).append(value.get());
                done = from;
                spend(value.get().length());
                Require.that(
                        result.length() <= MAX_CHARS,
                        "it expands past the limit of 1 MiB. Name a folder, or move the data to a file");
            }
        }
        return result.append(text, done, text.length()).toString();
    }

    /** Empty for what only looks like a reference, and stays as it is. */
    private Optional<String> reference(String function, String inside, SourceLocation location, int depth) {
        if (function.equals("$")) {
            throw new IllegalArgumentException(
                    "$$(%s) is filled in from the machine that matches, which is not supported. Let the program find it out"
                            .formatted(Texts.brief(inside, 60)));
        }
        if (!function.isEmpty()) {
            return MacroFunctions.exists(function)
                    ? Optional.of(functions.call(
                            function, expand(inside, location, depth), name -> value(name, depth), location))
                    : Optional.empty();
        }
        int colon = inside.indexOf(':');
        String name = expand(colon < 0 ? inside : inside.substring(0, colon), location, depth);
        if (!NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        return value(name, depth)
                .or(() -> Optional.of(
                        colon < 0 ? unset(name, location) : expand(inside.substring(colon + 1), location, depth)));
    }

    private Optional<String> value(String name, int depth) {
        String key = key(name);
        return key.equals("dollar")
                ? Optional.of("$")
                : written(key).map(definition -> expand(definition.text(), definition.location(), depth));
    }

    private String unset(String name, SourceLocation location) {
        String key = key(name);
        if (!defined.containsKey(key) && !ofJob.containsKey(key)) {
            Require.that(
                    !FROM_THE_POOL.contains(key),
                    "$(" + name + ") comes from HTCondor's own clock or settings. Define it in the file");
            notes.add(SubmitWarnings.Kind.UNSET, location, "$(" + name + ")");
        }
        return "";
    }

    private int closing(String text, int from) {
        int open = 1;
        int at = from;
        for (; at < text.length() && open > 0; at++) {
            open += text.charAt(at) == '(' ? 1 : text.charAt(at) == ')' ? -1 : 0;
        }
        spend(at - from);
        return open == 0 ? at - 1 : -1;
    }

    private void spend(long cost) {
        spent += cost;
        Require.that(
                spent <= BUDGET, "expanding it passes the limit of 16 MiB of text. Use fewer macros within macros");
    }
}
