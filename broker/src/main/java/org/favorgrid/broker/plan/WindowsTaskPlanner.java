package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.jobspec.windows.WindowsCommandLine;
import org.favorgrid.jobspec.windows.WindowsWords;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;

/** The part of planning that is peculiar to tasks for Windows: their words are not bash, and their files must fit there. */
final class WindowsTaskPlanner {
    private static final Pattern SETS_STATE_ONLY =
            Pattern.compile("(?i)\\s*+@?(cd\\s|set\\s++\"?\\w++=|\\$env:\\w++\\s*+=)[^&|;>\\n]*+");

    private static final Pattern STARTS_AS_IN_BASH = Pattern.compile("\\s*+\\./");

    private final JobRequest request;
    private final WindowsFileCheck fileCheck;
    private final UnsentFileNotes unsent;
    private boolean hasRefusedThisMachine;

    WindowsTaskPlanner(JobRequest request, WindowsFileCheck fileCheck, UnsentFileNotes unsent) {
        this.request = request;
        this.fileCheck = fileCheck;
        this.unsent = unsent;
    }

    /** Refuses a task in bash that no worker could take, since it requires Windows. */
    static void checkReachable(TaskProfile profile) {
        if (profile.shell() == TaskShell.BASH
                && ShellChoice.requiredBy(profile.needs().requirements()).equals(Optional.of(TaskShell.CMD))) {
            String cause = profile.needs().requirements().stream()
                    .filter(each -> ShellChoice.mentionsWindows(each.expression())
                            && !each.because().isEmpty())
                    .map(TaskNeeds.Requirement::because)
                    .findFirst()
                    .orElse("the task requires Windows");
            throw new IllegalArgumentException(
                    cause
                            + ", and Windows workers do not run bash. Write the command for --shell cmd or --shell powershell, and name its files with -i");
        }
    }

    /** Finds and checks the files of a command for cmd or PowerShell. Its words only show where it writes. */
    TaskFiles inferred(TaskSpec spec, TaskBuilder.Finder finder, Consumer<String> obstacle) throws IOException {
        TaskShell shell = spec.profile().shell();
        // It throws for what the shell cannot be given.
        WindowsCommandLine.of(shell, spec.command());
        Require.that(
                !SETS_STATE_ONLY.matcher(spec.command()).matches(),
                "this line only sets shell state, which no other line would see, since each is a task of its own. Put it at the start of the lines that need it, or use --env NAME=VALUE for a variable");
        Require.that(
                shell != TaskShell.CMD
                        || !STARTS_AS_IN_BASH.matcher(spec.command()).lookingAt(),
                "cmd would take the slash after the dot for the start of a switch. Write the program's path with backslashes, or leave out the ./");
        List<PathMention> words = WindowsWords.mentions(shell, spec.command());
        TaskFiles files =
                finder.find(words.stream().filter(word -> !word.use().mayRead()).toList(), (TaskTransfers.Inferred)
                        spec.transfers());
        check(spec, words, files, obstacle);
        return files;
    }

    void checkListed(TaskSpec spec, TaskFiles files, Consumer<String> obstacle) throws IOException {
        check(spec, WindowsWords.mentions(TaskShell.CMD, spec.command().replace('\'', '"')), files, obstacle);
    }

    private void check(TaskSpec spec, List<PathMention> words, TaskFiles files, Consumer<String> obstacle)
            throws IOException {
        if (!request.onGrid() && !hasRefusedThisMachine) {
            hasRefusedThisMachine = true;
            obstacle.accept(
                    "the task is for Windows, and this run is on this machine alone. Join a lab that has a Windows worker, and run it without --local");
        }
        fileCheck.check(files);
        unsent.check(spec, words, files.transfers());
    }
}
