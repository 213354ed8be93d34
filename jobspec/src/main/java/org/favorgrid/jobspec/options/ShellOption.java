package org.favorgrid.jobspec.options;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;

/** Reads {@code --shell}, and refuses the options that cannot go with a shell of Windows. */
public final class ShellOption {
    /** What to do about each option that only a Linux worker can follow. */
    private static final Map<RunOption, String> FOR_LINUX = new EnumMap<>(Map.of(
            RunOption.SETUP, "it is bash. Put it at the start of the command, or into a script",
            RunOption.SOFTWARE,
                    "environments do not travel to Windows. Send the program with -i, or find workers that have it with --require",
            RunOption.IMAGE, "a Windows worker runs no containers. Drop it",
            RunOption.ENGINE, "a Windows worker keeps no engine. Start the program in each task",
            RunOption.VERIFY, "it compares labs, and a Windows worker serves only its own. Drop it",
            RunOption.IN_PLACE, "it runs tasks on this machine, and these are for Windows. Drop it"));

    private ShellOption() {}

    public static TaskShell of(JobOptions settings) {
        return given(settings).orElse(TaskShell.BASH);
    }

    /** What the options decide for a JDF or submit file. */
    static ShellChoice choice(JobOptions settings, JobReach reach) {
        settings.require(
                RunOption.SHELL,
                of(settings) != TaskShell.POWERSHELL,
                "on Windows this format's commands are for cmd. Write --shell cmd, and call powershell in them");
        List<TaskNeeds.Requirement> required = settings.all(RunOption.REQUIRE).stream()
                .map(given -> given.read(text -> new TaskNeeds.Requirement(text, "")))
                .toList();
        return new ShellChoice(
                given(settings).or(() -> ShellChoice.requiredBy(required).filter(TaskShell.CMD::equals)),
                reach == JobReach.THIS_MACHINE
                        || FOR_LINUX.keySet().stream().anyMatch(option -> isUsed(option, settings)));
    }

    static void refuseWhatCannotApply(TaskShell shell, JobOptions settings) {
        if (shell.runsOnWindows()) {
            FOR_LINUX.forEach((option, why) -> settings.require(option, !isUsed(option, settings), why));
        }
    }

    private static boolean isUsed(RunOption option, JobOptions settings) {
        return settings.texts(option).stream()
                .anyMatch(text -> !Set.of("", "false", "none").contains(text));
    }

    private static Optional<TaskShell> given(JobOptions settings) {
        return settings.one(RunOption.SHELL)
                .map(given -> given.read(text -> switch (text.toLowerCase(Locale.ROOT)) {
                    case "bash" -> TaskShell.BASH;
                    case "cmd" -> TaskShell.CMD;
                    case "powershell" -> TaskShell.POWERSHELL;
                    default ->
                        throw new IllegalArgumentException(
                                "there is no such shell. Give cmd or powershell for Windows, or bash");
                }));
    }
}
