package org.favorgrid.jobspec.condor;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.windows.WindowsCommandLine;
import org.favorgrid.jobspec.windows.WindowsNames;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WindowsCommand;

/** Builds what a Windows worker does for a job of a submit file, and reads the values whose old syntax differs there. */
final class SubmitWindowsCommand {
    private static final Pattern OLD_ARGUMENT = Pattern.compile("(?:\"[^\"]*+\"?|[^\\s\"])++");

    private SubmitWindowsCommand() {}

    /** In the old syntax a vertical bar separates variables on Windows, where a semicolon is part of any list of folders. */
    static Map<String, String> environment(String text) {
        if (text.startsWith("\"")) {
            return SubmitWordSplitter.environment(text);
        }
        Map<String, String> variables = new LinkedHashMap<>();
        for (String entry : text.split(text.contains("|") ? "\\|" : ";(?=\\s*+\\w++=)", -1)) {
            int sign = entry.indexOf('=');
            if (!entry.isBlank()) {
                Require.that(
                        sign > 0 && !entry.substring(0, sign).isBlank(), SubmitValues.complaint(entry, "NAME=value"));
                variables.put(entry.substring(0, sign).strip(), entry.substring(sign + 1));
            }
        }
        return variables;
    }

    /**
     * Returns the job's command line.
     *
     * @param program as {@link SubmitScript} has found it: it starts with ./ if it is in the task's folder
     */
    private static String commandLine(SubmitCommandLookup job, String program) {
        Optional<String> line = job.read(SubmitCommand.SHELL, text -> WindowsCommandLine.of(TaskShell.CMD, text));
        if (line.isPresent()) {
            return line.get();
        }
        String path =
                (program.startsWith("./") ? WindowsCommand.FOLDER + program.substring(1) : program).replace('/', '\\');
        return WindowsCommandLine.ofProgram(
                path,
                job.read(SubmitCommand.ARGUMENTS, text -> arguments(text, path)).orElse(""));
    }

    /**
     * Returns the command.
     *
     * @param required the outputs that have to come back, even if they are inputs that stay as they were
     */
    static WindowsCommand of(
            SubmitCommandLookup job,
            String program,
            Map<String, String> variables,
            WindowsCommand.Streams streams,
            SubmitInputs inputs,
            List<String> required) {
        Require.that(
                inputs.downloads().isEmpty(),
                "a job on Windows cannot download a URL in transfer_input_files. Download the file, and list it by its path");
        return new WindowsCommand(
                commandLine(job, program),
                "",
                Stream.concat(
                                variables.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()),
                                Stream.of("_CONDOR_SCRATCH_DIR=" + WindowsCommand.FOLDER))
                        .toList(),
                streams,
                SubmitRequirements.successCode(job),
                Stream.concat(
                                inputs.folders().stream()
                                        .map(folder -> step(WindowsCommand.FileStep.Kind.MAKE_FOLDER, folder)),
                                required.stream()
                                        .filter(inputs::mayHold)
                                        .map(path -> step(WindowsCommand.FileStep.Kind.TOUCH, path)))
                        .toList(),
                List.of());
    }

    private static WindowsCommand.FileStep step(WindowsCommand.FileStep.Kind kind, String path) {
        return WindowsCommand.FileStep.of(kind, WindowsNames.checked(path));
    }

    /** In the old syntax a program gets the text as it stands, and splits it itself, so that quotes group words. */
    private static String arguments(String text, String program) {
        List<String> words = SubmitWordSplitter.arguments(text);
        if (text.startsWith("\"")) {
            return WindowsCommandLine.arguments(program, words);
        }
        String plain = text.replace("\\\"", "\"");
        return WindowsCommandLine.isReadByCmd(program)
                ? WindowsCommandLine.arguments(
                        program,
                        OLD_ARGUMENT
                                .matcher(plain)
                                .results()
                                .map(word -> word.group().replace("\"", ""))
                                .toList())
                : plain;
    }
}
