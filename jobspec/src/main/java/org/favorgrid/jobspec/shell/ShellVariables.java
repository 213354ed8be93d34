package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.Glob;
import org.jspecify.annotations.Nullable;

/**
 * The values that a shell's variables may have at one point of a line. The current folder is the variable PWD.
 *
 * <p>Values are in Glob form, where a wildcard stands for the file names it matched, and may hold two markers. These
 * are Unicode noncharacters, so no real text has them.
 */
final class ShellVariables {
    /** Marks text that only running the line would tell. */
    static final String UNKNOWN = "\uFFFE";
    /** Marks the job folder's absolute path. */
    static final String JOB_FOLDER = "\uFFFF";

    static final List<String> ANYTHING = List.of(UNKNOWN);

    private static final List<String> START = List.of(JOB_FOLDER);
    private static final Map<String, List<String>> SET_BY_BASH =
            Map.of("PWD", START, "OLDPWD", ANYTHING, "IFS", List.of(" \t\n"));
    private static final int MAX_ALTERNATIVES = 1_000;
    private static final int MAX_VALUE_CHARS = 16_384;

    record Pushed(List<String> folders, @Nullable Pushed below) {}

    /** The stack of pushd. */
    @Nullable
    Pushed pushed;

    private final Map<String, List<String>> changed = new HashMap<>();
    private final Function<String, Optional<String>> environment;
    private final @Nullable ShellVariables parent;

    ShellVariables(Function<String, Optional<String>> environment) {
        this(environment, null);
    }

    private ShellVariables(Function<String, Optional<String>> environment, @Nullable ShellVariables parent) {
        this.environment = environment;
        this.parent = parent;
    }

    /** A subshell or a branch. Its changes stay its own unless they are merged. */
    ShellVariables fork() {
        var fork = new ShellVariables(environment, this);
        fork.pushed = pushed;
        return fork;
    }

    /** Takes on the state that any one of these forks would leave. */
    void merge(List<ShellVariables> branches) {
        var changes = new HashMap<String, List<List<String>>>();
        for (ShellVariables branch : branches) {
            branch.changed.forEach((name, values) ->
                    changes.computeIfAbsent(name, n -> new ArrayList<>()).add(values));
            pushed = branch.changed.containsKey("PWD") ? branch.pushed : pushed;
        }
        changes.forEach((name, lists) -> {
            var values = new LinkedHashSet<>(lists.size() < branches.size() ? get(name) : List.of());
            lists.forEach(values::addAll);
            set(name, List.copyOf(values));
        });
    }

    boolean isSet(String name) {
        return changed.containsKey(name) || (parent != null ? parent.isSet(name) : SET_BY_BASH.containsKey(name));
    }

    List<String> get(String name) {
        List<String> values = changed.getOrDefault(name, parent == null ? SET_BY_BASH.get(name) : null);
        if (values != null) {
            return values;
        }
        return parent != null
                ? parent.get(name)
                : List.of(environment.apply(name).map(Glob::escape).orElse(UNKNOWN));
    }

    void set(String name, List<String> values) {
        boolean usable = !values.isEmpty() && values.size() <= MAX_ALTERNATIVES;
        for (String value : values) {
            usable &= value.length() <= MAX_VALUE_CHARS;
        }
        changed.put(name, usable ? values : ANYTHING);
    }

    /** Whether the shell is surely where it started, so that a relative path needs no resolving. */
    boolean isInJobFolder() {
        return get("PWD").equals(START);
    }

    /** The word as a path from the root or the job folder, for each folder that the shell may be in. */
    List<String> resolve(String word) {
        if (isRooted(word)) {
            return List.of(word);
        }
        var paths = new ArrayList<String>(1);
        for (String folder : get("PWD")) {
            paths.add(folder.contains(UNKNOWN) ? UNKNOWN : join(folder, word));
        }
        return paths;
    }

    /** Where cd would go. Unlike other commands, it takes ".." to drop the last name, even if that is a link. */
    List<String> destinations(String target) {
        if (isRooted(target)) {
            return List.of(target);
        }
        var folders = new ArrayList<String>();
        for (String start : get("PWD")) {
            String folder = start;
            String rest = target;
            while ((rest.equals("..") || rest.startsWith("../")) && !folder.contains(UNKNOWN)) {
                int slash = folder.lastIndexOf('/', folder.length() - 2);
                if (slash <= 0 || folder.startsWith(".", slash + 1) || folder.startsWith("/", slash + 1)) {
                    break;
                }
                folder = folder.substring(0, slash);
                rest = rest.substring(Math.min(3, rest.length()));
            }
            folders.add(folder.contains(UNKNOWN) ? UNKNOWN : rest.isEmpty() ? folder : join(folder, rest));
        }
        return folders;
    }

    private static boolean isRooted(String word) {
        return word.startsWith("/") || word.startsWith(JOB_FOLDER) || word.startsWith(UNKNOWN);
    }

    private static String join(String folder, String name) {
        return folder.endsWith("/") ? folder + name : folder + "/" + name;
    }
}
