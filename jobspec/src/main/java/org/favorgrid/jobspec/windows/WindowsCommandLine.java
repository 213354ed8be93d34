package org.favorgrid.jobspec.windows;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WindowsCommand;

/**
 * Writes the command lines that start cmd, PowerShell or a program. Windows hands a process one text, which the process splits itself. What
 * cannot be written is an IllegalArgumentException.
 */
public final class WindowsCommandLine {
    /** Cmd takes 8,191 characters and other programs 32,767, of which some are kept for the worker's folders. */
    private static final int MAX_CMD_CHARS = 8000;

    private static final int MAX_CHARS = 32_000;

    /** No AutoRun commands from the registry, and no meaning for an exclamation mark. With /s, cmd removes just the outer quotes. */
    private static final String CMD = '"' + WindowsCommand.SYSTEM + "\\cmd.exe\" /d /q /e:on /v:off /s /c ";

    private static final String POWERSHELL = '"' + WindowsCommand.SYSTEM
            + "\\WindowsPowerShell\\v1.0\\powershell.exe\" -NoProfile -NonInteractive -ExecutionPolicy Bypass ";

    /**
     * By itself PowerShell goes on after an error, and turns every failing status into 1. $ErrorActionPreference would also stop a
     * program that only writes to a redirected standard error.
     */
    private static final String CHECKED = """
            $ProgressPreference='SilentlyContinue';$PSDefaultParameterValues['*:ErrorAction']='Stop';trap{break};%s
            exit $LASTEXITCODE""";

    private static final Pattern BACKSLASHES_BEFORE_QUOTE = Pattern.compile("(?<!\\\\)(\\\\*+)(\"|\\z)");
    private static final Pattern PLAIN_ARGUMENT = Pattern.compile("[^\\s\"]++");

    private WindowsCommandLine() {}

    /** Runs a line as cmd would at its prompt, or a script under PowerShell. */
    public static String of(TaskShell shell, String command) {
        if (shell == TaskShell.POWERSHELL) {
            return checked(POWERSHELL + "-Command " + argument(CHECKED.formatted(command)), MAX_CHARS);
        }
        Require.that(
                command.indexOf('\n') < 0 && command.indexOf('\r') < 0,
                "cmd would run only the command's first line. Join its lines with &&, or move them into a batch file");
        return checked(CMD + '"' + command + '"', MAX_CMD_CHARS);
    }

    /**
     * Runs a file, through the shell that its extension calls for.
     *
     * @param arguments as they are to stand after it, which {@link #arguments} can write
     */
    public static String ofProgram(String path, String arguments) {
        Require.that(path.indexOf('"') < 0, "a program's name cannot hold a double quote");
        String line = ('"' + path + "\" " + arguments).stripTrailing();
        return isReadByCmd(path)
                ? of(TaskShell.CMD, line)
                : checked(hasExtension(path, "ps1") ? POWERSHELL + "-File " + line : line, MAX_CHARS);
    }

    /** Writes words so that this program gets each as one argument. */
    public static String arguments(String program, List<String> words) {
        return words.stream()
                .map(isReadByCmd(program) ? CmdTemplate::word : WindowsCommandLine::argument)
                .collect(Collectors.joining(" "));
    }

    /** Whether it is a batch file, or another script that cmd opens with the program that is registered for it. */
    public static boolean isReadByCmd(String path) {
        return hasExtension(path, "[a-z]+") && !hasExtension(path, "exe|com|ps1");
    }

    static boolean hasExtension(String path, String choices) {
        return path.matches("(?is).*\\.(" + choices + ")");
    }

    /** As the C runtime splits a command line: backslashes are plain unless a quote follows them. */
    static String argument(String word) {
        return PLAIN_ARGUMENT.matcher(word).matches()
                ? word
                : '"'
                        + BACKSLASHES_BEFORE_QUOTE
                                .matcher(word)
                                .replaceAll(found -> found.group(2).isEmpty() ? "$1$1" : "$1$1\\\\\"")
                        + '"';
    }

    private static String checked(String line, int limit) {
        if (line.length() > limit) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "the command line is longer than the limit of %,d characters that it has on Windows. Move it into a script, or its data into a file",
                    limit));
        }
        return line;
    }
}
