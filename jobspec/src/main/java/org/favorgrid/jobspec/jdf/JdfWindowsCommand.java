package org.favorgrid.jobspec.jdf;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.jobspec.windows.WindowsCommandLine;
import org.favorgrid.jobspec.windows.WindowsNames;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WindowsCommand;
import org.favorgrid.protocol.WindowsCommand.FileStep;

/** Builds what a Windows worker does for a JDF task. {@link JdfScript} gives it the same transfers that it writes in bash. */
final class JdfWindowsCommand {
    private static final Pattern VARIABLE =
            Pattern.compile("\\$(?:\\{([A-Za-z]\\w*+)}|(PLAYPEN|STORAGE|[A-Za-z][A-Za-z0-9]*+))");

    /** A word that is no switch and no URL. OurGrid turns every slash into a backslash, which spoils those. */
    private static final Pattern PATH = Pattern.compile("(?<![^\\s\"&|<>(])(?!/|\\S*://)[^\\s\"&|<>(]++");

    private static final Pattern PROGRAM = Pattern.compile("(?i)\\.(exe|com|bat|cmd)$");

    private final List<FileStep> before = new ArrayList<>(List.of(
            FileStep.of(FileStep.Kind.MAKE_FOLDER, JdfTransferPaths.PLAYPEN),
            FileStep.of(FileStep.Kind.MAKE_FOLDER, JdfTransferPaths.STORAGE)));
    private final List<FileStep> after = new ArrayList<>();

    /** The command as OurGrid would write it into a batch file: with cmd's variables, and backslashes in its paths. */
    static String translate(String remote) {
        String variables = VARIABLE.matcher(remote.replace("%%", "%")).replaceAll("%$1$2%");
        return PATH.matcher(variables)
                .replaceAll(path -> Matcher.quoteReplacement(path.group().replace('/', '\\')));
    }

    void place(String staged, JdfTransferPaths paths, String condition) {
        before.add(new FileStep(
                FileStep.Kind.MOVE,
                staged,
                WindowsNames.checked(paths.there()),
                condition,
                "there is no file " + paths.home() + " to put"));
    }

    /** Windows runs only files with certain extensions, so a program that is put under a name without one gets a copy that has it. */
    void keepRunnable(JdfTransferPaths put, String condition) {
        Matcher extension = PROGRAM.matcher(put.home());
        if (extension.find() && !JobPaths.name(put.there()).contains(".")) {
            before.add(new FileStep(
                    FileStep.Kind.COPY,
                    WindowsNames.checked(put.there()),
                    put.there() + extension.group(),
                    condition,
                    "there is no file " + put.there()));
        }
    }

    void stage(JdfTransferPaths paths, String staged, String condition) {
        after.add(new FileStep(
                FileStep.Kind.COPY,
                WindowsNames.checked(paths.there()),
                staged,
                condition,
                "there is no file " + paths.there() + " to get"));
    }

    void touch(String there) {
        after.add(FileStep.of(FileStep.Kind.TOUCH, WindowsNames.checked(there)));
    }

    WindowsCommand running(String remote, JdfNumbers numbers) {
        return new WindowsCommand(
                WindowsCommandLine.of(TaskShell.CMD, "set \"PATH=%PATH%;%STORAGE%;%PLAYPEN%\" & " + translate(remote)),
                JdfTransferPaths.PLAYPEN,
                List.of(
                        "JOB=" + numbers.job(),
                        "TASK=" + numbers.task(),
                        "PROC=" + WindowsCommand.WORKER,
                        "PLAYPEN=" + WindowsCommand.FOLDER + "\\" + JdfTransferPaths.PLAYPEN,
                        "STORAGE=" + WindowsCommand.FOLDER + "\\" + JdfTransferPaths.STORAGE),
                WindowsCommand.Streams.OWN,
                0,
                before,
                after);
    }
}
