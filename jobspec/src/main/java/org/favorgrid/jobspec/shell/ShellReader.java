package org.favorgrid.jobspec.shell;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Analyzes one task's bash line without running it. It is the entry point of this package. */
public final class ShellReader {
    private ShellReader() {}

    /**
     * Finds what the line uses, and writes the script that runs it.
     *
     * @param setup the --setup command, or ""
     * @param variables the values that the task's shell is known to start with
     * @throws ShellSyntaxException if the setup or the line is not a whole command
     */
    public static ShellAnalysis read(String setup, String line, Function<String, Optional<String>> variables) {
        return read(setup, "", line, variables);
    }

    /**
     * Reads a line as above, and adds a prelude of bash that the script runs between the setup and the line.
     *
     * @param prelude defines {@code __favor_loaded}, which is given the status of each command that may change the environment, and returns it
     */
    public static ShellAnalysis read(
            String setup, String prelude, String line, Function<String, Optional<String>> variables) {
        ShellNode setupTree = parseSetup(setup);
        ShellNode lineTree;
        try {
            lineTree = ShellParser.parse(line);
        } catch (ShellSyntaxException e) {
            throw MisleadingSyntaxCheck.explain(line, e);
        }
        return new ShellAnalyzer(variables)
                .read(setupTree, lineTree, CheckedScriptWriter.write(setup, setupTree, prelude, line, lineTree));
    }

    /**
     * The line as it must be to start again after a checkpoint.
     *
     * @throws ShellSyntaxException if it might lose output then
     */
    public static String restartable(String line, Predicate<String> isCheckpoint) {
        return RestartableRedirects.safe(line, isCheckpoint);
    }

    /** The script that runs a line without checks. Like any, it gets a shell of its own if it asks for its process id. */
    public static String unchecked(String line) {
        return CheckedScriptWriter.needsOwnShell(line) ? CheckedScriptWriter.OWN_SHELL + line : line;
    }

    /** Whether the text ends in a backslash that continues the line: one outside single quotes and comments. */
    public static boolean continues(String text) {
        if (!text.endsWith("\\")) {
            return false;
        }
        try {
            ShellParser.parse(text);
            return false;
        } catch (ShellSyntaxException e) {
            return e instanceof ShellCursor.Continued;
        }
    }

    private static ShellNode parseSetup(String setup) {
        try {
            return ShellParser.parse(setup);
        } catch (ShellSyntaxException e) {
            throw new ShellSyntaxException("in --setup, " + e.getMessage());
        }
    }
}
