package org.favorgrid.jobspec.windows;

import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.protocol.TaskShell;

/** A command for cmd or PowerShell with gaps, which it fills so that the shell takes each value as plain text. */
public sealed interface WindowsTemplate permits CmdTemplate, PowerShellTemplate {
    /** The part of the command that a value replaces. Messages name it by its text. */
    record Gap(int start, int end) {}

    /** The gaps are in order, and do not overlap. */
    static WindowsTemplate of(TaskShell shell, String command, List<Gap> gaps) {
        return shell == TaskShell.POWERSHELL ? new PowerShellTemplate(command, gaps) : new CmdTemplate(command, gaps);
    }

    /** Joins a program and its arguments into a command in which each stays one word. */
    static String join(TaskShell shell, List<String> words) {
        return shell == TaskShell.POWERSHELL
                ? PowerShellTemplate.join(words)
                : words.stream().map(CmdTemplate::word).collect(Collectors.joining(" "));
    }

    /**
     * Returns the command with a value in each gap.
     *
     * @throws IllegalArgumentException for a value that no quoting can keep as it is
     */
    String fill(List<String> values);
}
