package org.favorgrid.jobspec.jdf;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.jdf.JdfClauses.Guard;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.TaskSettings;

/**
 * Writes the bash script that runs a JDF task with OurGrid's folders and variables. The script stays in the task's
 * folder, above the playpen, which is OurGrid's name for the working folder. If the task can run on Windows, it passes each transfer
 * on to the command for that. */
final class JdfScript {
    /** The two paths go into the command as text. If the shell would split or expand them, they lead through a link with a plain name. */
    private static final String RUN = """
            set -- "$PWD"
            if [[ $1 == *[!A-Za-z0-9_./-]* ]]; then
              __favor_link=$(mktemp -d /tmp/favor.XXXXXX) && trap 'rm -r "$__favor_link"' EXIT && ln -s "$1" "$__favor_link/task" || exit
              set -- "$__favor_link/task"
            fi
            export %s PLAYPEN=$1/playpen STORAGE=$1/storage
            set -- %s
            set -- "${1//'$PLAYPEN'/$PLAYPEN}"
            (cd ./playpen && PATH=$PATH:$STORAGE:$PLAYPEN:. exec sh -c -- "${1//'$STORAGE'/$STORAGE}") || exit
            """;

    private final StringBuilder text = new StringBuilder("mkdir -p playpen storage || exit\n");
    private final List<String> conditions = new ArrayList<>();
    private final Optional<JdfWindowsCommand> windows;

    JdfScript(Optional<JdfWindowsCommand> windows) {
        this.windows = windows;
    }

    /** On the user's machine there is no playpen. An empty variable would make `rm -r $PLAYPEN/*` mean the root, so it names what cannot exist. */
    static String check(String command, JdfNumbers numbers) {
        return command.isEmpty()
                ? ""
                : "%s PLAYPEN=/dev/null/playpen STORAGE=/dev/null/storage sh -c -- %s"
                        .formatted(variables(numbers), Texts.quoted(command));
    }

    private static String variables(JdfNumbers numbers) {
        return "JOB=" + numbers.job() + " TASK=" + numbers.task() + " PROC=$FAVOR_WORKER";
    }

    /** Moves a file that arrived under a staging name to its place. */
    void place(String staged, JdfTransferPaths paths) {
        String to = path(paths.there());
        String move = "mkdir -p %s && rm -rf %s && mv %s %s"
                .formatted(path(JobPaths.parent(paths.there())), to, path(staged), to);
        guarded(paths, staged.contains(JdfTransferPaths.WORKER) ? needs(staged, paths.home(), "to put") + move : move);
        onWindows(paths).ifPresent(command -> command.place(staged, paths, condition(paths)));
    }

    /** Follows each file's arrival at its place. */
    void arrived(JdfTransferPaths put) {
        onWindows(put).ifPresent(command -> command.keepRunnable(put, condition(put)));
    }

    void run(String command, JdfNumbers numbers) {
        text.append(RUN.formatted(variables(numbers), Texts.quoted(command)));
    }

    /** Copies a file to the staging name under which it is fetched. */
    void stage(JdfTransferPaths paths, String staged) {
        guarded(
                paths,
                needs(paths.there(), paths.there(), "to get")
                        + "mkdir -p %s && rm -rf %s && cp -RL %s %s"
                                .formatted(JobPaths.parent(staged), staged, path(paths.there()), staged));
        onWindows(paths).ifPresent(command -> command.stage(paths, staged, condition(paths)));
    }

    /** Readies a file that is fetched from where it is: a link would dangle on the user's machine, and an untouched input would not go. */
    void offer(String there, boolean mayBeInput) {
        String file = path(there);
        text.append("[[ ! -L %s ]] || { cp -RL %s copy && rm %s && mv copy %s; } || exit\n"
                .formatted(file, file, file, file));
        if (mayBeInput) {
            windows.ifPresent(command -> command.touch(there));
            text.append("[[ ! -e %s ]] || find %s -exec touch -c {} + || exit\n".formatted(file, file));
        }
    }

    private static String needs(String file, String shown, String purpose) {
        return "[[ -e %s ]] || { echo %s >&2; exit 1; }; "
                .formatted(path(file), path("there is no file " + shown + " " + purpose));
    }

    private void guarded(JdfTransferPaths paths, String commands) {
        Optional<Guard> guard = paths.copy().guard();
        if (guard.isEmpty()) {
            text.append(commands).append(" || exit\n");
            return;
        }
        if (!conditions.contains(guard.get().condition())) {
            conditions.add(guard.get().condition());
        }
        if (conditions.size() > TaskSettings.MAX_CONDITIONS) {
            throw new JdfSyntaxException(
                    paths.copy().line(),
                    "the task has more than the limit of " + TaskSettings.MAX_CONDITIONS
                            + " different conditions. Merge some");
        }
        text.append("if [[ ${FAVOR_CONDITION_" + (conditions.indexOf(guard.get().condition()) + 1) + "?} == "
                        + guard.get().value() + " ]]; then ")
                .append(commands)
                .append(" || exit; fi\n");
    }

    /** A transfer under an {@code if} that Windows never takes may have any name. */
    private Optional<JdfWindowsCommand> onWindows(JdfTransferPaths paths) {
        return windows.filter(command -> paths.copy()
                .guard()
                .filter(guard -> ShellChoice.neverOnWindows(guard.condition(), guard.value()))
                .isEmpty());
    }

    /** The variable and value under which a transfer applies, once it has been {@link #guarded}; or nothing. */
    private String condition(JdfTransferPaths paths) {
        return paths.copy()
                .guard()
                .map(guard -> "FAVOR_CONDITION_" + (conditions.indexOf(guard.condition()) + 1) + "=" + guard.value())
                .orElse("");
    }

    private static String path(String path) {
        return Texts.quoted(path).replace(JdfTransferPaths.WORKER, "'\"$FAVOR_WORKER\"'");
    }

    /** In the order of their numbers in the text. */
    List<String> conditions() {
        return conditions;
    }

    String text() {
        return text.toString();
    }
}
