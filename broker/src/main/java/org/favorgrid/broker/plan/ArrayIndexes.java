package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.protocol.Lru;

/** Refuses a task that reads the variable by which another system tells its tasks apart. Here it would be empty in every one. */
final class ArrayIndexes {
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

    /** Each name, with the dollar before it if the shell expands it, and the sign after it if that sets it or gives it a default. */
    private static final Pattern USE =
            Pattern.compile("(\\$\\{?)?\\b(" + String.join("|", NAMES) + ")\\b(=|:?[-=](?=[^}]*}))?");

    private final JobRequest request;
    private final ScriptWords scripts;
    private final Consumer<String> notes;

    /** Scripts that use none of the names, so that thousands of tasks look at theirs once. */
    private final Set<String> harmless = Collections.newSetFromMap(new Lru<>(256));

    ArrayIndexes(JobRequest request, ScriptWords scripts, Consumer<String> notes) {
        this.request = request;
        this.scripts = scripts;
        this.notes = notes;
    }

    void checkCommand(String command, Set<String> read) {
        for (String name : read) {
            if (NAMES.contains(name) && isUnset(name, command)) {
                throw refusal("the command", name);
            }
        }
    }

    /** A program in another language may well have a default, so its use of a name gets only a note. */
    void checkScripts(String command, CommandPaths paths) throws IOException {
        for (String script : paths.programs()) {
            Set<String> uses = harmless.contains(script) ? Set.of() : scripts.of(script, USE);
            if (uses.isEmpty()) {
                harmless.add(script);
                continue;
            }
            for (String name : NAMES) {
                if (isUnset(name, command + "\n" + String.join("}\n", uses) + "}")) {
                    if (uses.contains("$" + name) || uses.contains("${" + name)) {
                        throw refusal(script, name);
                    } else if (uses.contains(name)) {
                        notes.accept(
                                "%s mentions %s, which is not set here; if it needs that, begin the command with %2$s=$FAVOR_TASK"
                                        .formatted(script, name));
                    }
                }
            }
        }
    }

    private boolean isUnset(String name, String text) {
        return !request.environment().containsKey(name)
                && !request.waived().contains(name)
                && (request.onGrid() || !request.usersEnvironment().containsKey(name))
                && USE.matcher(request.setup() + "\n" + text)
                        .results()
                        .noneMatch(use -> use.group(2).equals(name) && use.group(3) != null);
    }

    private static IllegalArgumentException refusal(String reader, String name) {
        return new IllegalArgumentException(
                ("%s reads $%s, which another system sets, and which would be empty in every task here. Write $FAVOR_TASK, which counts from 1, or pass"
                                + " --setup 'export %2$s=$FAVOR_TASK'. If tasks do without it, pass --no-env %2$s.")
                        .formatted(reader, name));
    }
}
