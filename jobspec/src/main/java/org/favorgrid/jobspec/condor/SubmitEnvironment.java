package org.favorgrid.jobspec.condor;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Glob;

/** Works out a job's environment variables from {@code getenv} and {@code environment}. */
final class SubmitEnvironment {
    /** These belong to one login or one machine. They would mislead a task, and make a job that resumes look changed. */
    private static final Pattern OF_THE_SESSION = Pattern.compile(
            "_|PWD|OLDPWD|SHLVL|TMPDIR|TMP|TEMP|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|WINDOWID|STY|GPG_TTY|COLUMNS|LINES"
                    + "|CUDA_VISIBLE_DEVICES|(FAVOR_|SSH_|TMUX|TERM_|DBUS_|XDG_SESSION_|GNOME_TERMINAL_|KONSOLE_|VSCODE_).*");

    private final Map<String, String> users;
    private final SubmitWarnings notes;
    private Optional<MacroDefinition> givesAll = Optional.empty();
    private String asked = "false";
    private Map<String, String> taken = Map.of();

    SubmitEnvironment(Map<String, String> users, SubmitWarnings notes) {
        this.users = users;
        this.notes = notes;
    }

    /** The setting that gives the latest job all of the user's variables, if one does. */
    Optional<MacroDefinition> givesAll() {
        return givesAll;
    }

    Map<String, String> of(SubmitCommandLookup job) {
        Optional<MacroDefinition> getenv = job.get(SubmitCommand.GETENV);
        String wanted = getenv.map(MacroDefinition::text).orElse("false");
        if (!wanted.equals(asked)) {
            asked = wanted;
            givesAll = Optional.empty();
            taken = getenv.map(this::take).orElse(Map.of());
        }
        Map<String, String> variables = new TreeMap<>(taken);
        if (job.isForWindows()) {
            // The paths of this machine, PATH above all, would only hide those of the worker.
            variables.values().removeIf(value -> value.startsWith("/") || value.matches("(?s).*:/[^/].*"));
        }
        job.read(
                        SubmitCommand.ENVIRONMENT,
                        job.isForWindows() ? SubmitWindowsCommand::environment : SubmitWordSplitter::environment)
                .ifPresent(variables::putAll);
        return variables;
    }

    private Map<String, String> take(MacroDefinition getenv) {
        String text = SubmitWordSplitter.unquoted(getenv.text()).toLowerCase(Locale.ROOT);
        if (text.matches("false|no|0")) {
            return Map.of();
        }
        List<String> patterns = List.of(StringUtils.split(text.matches("true|yes|1") ? "*" : text, ",; \t"));
        boolean all = patterns.contains("*") || patterns.stream().allMatch(pattern -> pattern.startsWith("!"));
        if (all) {
            givesAll = Optional.of(getenv);
            notes.add(SubmitWarnings.Kind.WHOLE_ENVIRONMENT, getenv.location(), getenv.name());
        }
        Map<String, String> chosen = new TreeMap<>();
        users.forEach((name, value) -> {
            String lower = name.toLowerCase(Locale.ROOT);
            boolean matches = all || patterns.stream().anyMatch(pattern -> Glob.matchesName(pattern, lower));
            boolean barred = patterns.stream()
                    .anyMatch(pattern -> pattern.startsWith("!") && Glob.matchesName(pattern.substring(1), lower));
            if (matches
                    && !barred
                    && (patterns.contains(lower)
                            || !OF_THE_SESSION.matcher(name).matches())) {
                chosen.put(name, value);
            }
        });
        return chosen;
    }
}
