package org.favorgrid.jobspec.parallel;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The functions that the user's bash has exported. A worker does not get the user's environment, so a task's script defines those that it needs. */
final class ExportedFunctions {
    private static final String PREFIX = "BASH_FUNC_";
    private static final String SUFFIX = "%%";
    private static final Pattern WORD = Pattern.compile("[\\w.:+@-]+");

    private final Map<String, String> environment;

    /** The names given to {@code --env}, as one text. */
    private final String alwaysSent;

    ExportedFunctions(Map<String, String> environment, List<String> alwaysSent) {
        this.environment = environment;
        this.alwaysSent = String.join(" ", alwaysSent);
    }

    static boolean isFunction(String name, Map<String, String> environment) {
        return environment.getOrDefault(PREFIX + name + SUFFIX, "").startsWith("() {");
    }

    /** Bash that defines and exports each function that is a word of the command, or of another such function. */
    String definitionsFor(String command) {
        Map<String, String> needed = new TreeMap<>();
        for (Deque<String> texts = new ArrayDeque<>(List.of(command, alwaysSent)); !texts.isEmpty(); ) {
            for (var words = WORD.matcher(texts.remove()); words.find(); ) {
                String name = words.group();
                if (isFunction(name, environment) && !needed.containsKey(name)) {
                    String body = environment.getOrDefault(PREFIX + name + SUFFIX, "");
                    needed.put(name, body);
                    texts.add(body);
                }
            }
        }
        var script = new StringBuilder();
        needed.forEach((name, body) -> script.append("%s %s; export -f %1$s; ".formatted(name, body)));
        return script.toString();
    }
}
