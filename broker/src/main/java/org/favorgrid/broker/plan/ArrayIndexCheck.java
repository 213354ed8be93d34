package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.request.JobRequest;

/**
 * Refuses a task that reads another batch system's array index, such as {@code $SLURM_ARRAY_TASK_ID}, which would be
 * empty in every task here.
 */
final class ArrayIndexCheck {
    private static final List<String> NAMES = List.of(
            "SLURM_ARRAY_TASK_ID",
            "SGE_TASK_ID",
            "PBS_ARRAYID",
            "PBS_ARRAY_INDEX",
            "LSB_JOBINDEX",
            "LAUNCHER_JID",
            "LAUNCHER_TSK_ID",
            "DISBATCH_REPEAT_INDEX",
            "DISBATCH_REPEAT_INDEX_ZP",
            "DISBATCH_TASKID",
            "DISBATCH_TASKID_ZP",
            "PARALLEL_SEQ",
            "PARALLEL_JOBSLOT",
            "HQ_TASK_ID",
            "SWARM_PROC_ID",
            "AWS_BATCH_JOB_ARRAY_INDEX",
            "JOB_COMPLETION_INDEX");

    /** Each name, with what stands around it if that expands it, sets it or gives it a default. */
    private static final Pattern USE = Pattern.compile(
            "(\\$\\{?|\\b(?:for|read|read -r) )?\\b(" + String.join("|", NAMES) + ")\\b(:?-|:=|=(?!=))?");

    private static final Pattern SCRIPT = Pattern.compile(".*\\w\\.(sh|bash|slurm|sbatch|py|R|pl)");
    private static final int MAX_NESTED = 32;

    private final JobRequest request;
    private final ScriptWords scripts;
    private final Consumer<String> notes;
    private final boolean isInSetup;

    /** Scripts that lead to none of the names, so that thousands of tasks look at theirs once. */
    private final Set<String> harmless = Collections.newSetFromMap(new LruMap<>(256));

    ArrayIndexCheck(JobRequest request, ScriptWords scripts, Consumer<String> notes) {
        this.request = request;
        this.scripts = scripts;
        this.notes = notes;
        isInSetup = hasName(request.setup());
    }

    /**
     * Checks a command. Quotes hide a name from this shell but not from the program that gets them, so the name as a
     * word is enough.
     */
    void checkCommand(String command) {
        if (isInSetup || hasName(command)) {
            String text = request.setup() + "\n" + command;
            check("the command", ScriptWords.inText(text, USE), ScriptWords.inText(request.setup(), USE), true);
        }
    }

    /** Every name has an underscore, which is quicker to look for. */
    private static boolean hasName(String text) {
        return text.indexOf('_') >= 0 && NAMES.stream().anyMatch(text::contains);
    }

    void checkScripts(String command, CommandPaths paths) throws IOException {
        for (String script : paths.programs()) {
            if (!harmless.contains(script)
                    && !follow(script, ScriptWords.inText(request.setup() + "\n" + command, USE), new HashSet<>())) {
                harmless.add(script);
            }
        }
    }

    /** Checks a script and those that it names, in the job folder or beside it. Returns whether any has one of the names. */
    private boolean follow(String script, Set<String> callers, Set<String> seen) throws IOException {
        if (seen.size() > MAX_NESTED || !seen.add(script)) {
            return false;
        }
        Set<String> uses = scripts.of(script, USE);
        check(script, uses, callers, false);
        Set<String> soFar = new HashSet<>(callers);
        soFar.addAll(uses);
        boolean found = !uses.isEmpty();
        for (String word : scripts.of(script, ScriptWords.PATH).stream()
                .filter(SCRIPT.asMatchPredicate())
                .sorted()
                .toList()) {
            // What stands before a first slash is mostly $(dirname "$0").
            for (String folder : List.of("", FilenameUtils.getPath(script))) {
                String path = FilenameUtils.normalize(folder + StringUtils.stripStart(word, "/"), true);
                found |= path != null && follow(path, soFar, seen);
            }
        }
        return found;
    }

    /** A program in another language may well have a default, so a bare name in a script gets only a note. */
    private void check(String reader, Set<String> uses, Set<String> callers, boolean isCommand) {
        for (String name : NAMES) {
            if (uses.stream().noneMatch(use -> use.contains(name)) || isGiven(name) || sets(callers, name)) {
                continue;
            }
            if (hasAny(uses, name, "${%s:-", "${%s-", "${%s:=", "${%s=")) {
                notes.accept(
                        "%s reads $%s, which is not set here, so every task takes its default; to count tasks, pass --setup 'export %2$s=$FAVOR_TASK'"
                                .formatted(reader, name));
            } else if (!sets(uses, name)) {
                boolean isExpanded = hasAny(uses, name, "$%s", "${%s", "$%s-", "$%s=", "$%s:-", "$%s:=");
                boolean isBare = hasAny(uses, name, "%s", "%s-");
                if (isExpanded || (isBare && isCommand)) {
                    throw refusal(reader + (isExpanded ? " reads $" : " mentions "), name);
                } else if (isBare) {
                    notes.accept(
                            "%s mentions %s, which is not set here; if it needs that, begin the command with %2$s=$FAVOR_TASK"
                                    .formatted(reader, name));
                }
            }
        }
    }

    private boolean isGiven(String name) {
        return request.environment().containsKey(name)
                || request.waived().contains(name)
                || (!request.onGrid() && request.usersEnvironment().containsKey(name));
    }

    private static boolean sets(Set<String> uses, String name) {
        return hasAny(uses, name, "%s=", "for %s", "read %s", "read -r %s");
    }

    private static boolean hasAny(Set<String> uses, String name, String... forms) {
        return Stream.of(forms).anyMatch(form -> uses.contains(form.replace("%s", name)));
    }

    private static IllegalArgumentException refusal(String finding, String name) {
        return new IllegalArgumentException(
                ("%s%s, which another system sets, and which would be empty in every task here. Write $FAVOR_TASK, which counts from 1, or pass"
                                + " --setup 'export %2$s=$FAVOR_TASK'. If tasks do without it, pass --no-env %2$s.")
                        .formatted(finding, name));
    }
}
