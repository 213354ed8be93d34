package org.favorgrid.jobspec.windows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;

/**
 * Decides which system a task of a JDF or submit file is for. These formats have no word for a shell, so their requirements and
 * programs tell.
 *
 * @param given what the command line has decided, if it has
 * @param prefersLinux the run has something that Windows cannot give, so a task that fits both systems is for Linux alone
 */
public record ShellChoice(Optional<TaskShell> given, boolean prefersLinux) {
    public static final ShellChoice OPEN = new ShellChoice(Optional.empty(), false);

    private static final Attributes LINUX = system("linux");
    private static final Attributes WINDOWS = system(TaskShell.WINDOWS);

    /** Returns the shell of a task whose file calls for this one. */
    public TaskShell over(TaskShell inFile) {
        return given.orElse(inFile == TaskShell.BASH_OR_CMD && prefersLinux ? TaskShell.BASH : inFile);
    }

    /** Returns the shell that requirements call for, unless they leave that open. Both systems need a mention of Windows. */
    public static Optional<TaskShell> requiredBy(List<TaskNeeds.Requirement> requirements) {
        List<Expression> parts = requirements.stream()
                .flatMap(each -> Expression.parse(each.expression()).conjuncts().stream())
                .filter(part -> part.attributes().stream().anyMatch(name -> LINUX.get(name) != Value.Missing.UNDEFINED))
                .toList();
        if (parts.stream().anyMatch(part -> is(part, WINDOWS, false))) {
            return Optional.of(TaskShell.BASH);
        }
        if (parts.stream().noneMatch(part -> mentionsWindows(part.toString()))) {
            return Optional.empty();
        }
        return Optional.of(
                parts.stream().anyMatch(part -> is(part, LINUX, false)) ? TaskShell.CMD : TaskShell.BASH_OR_CMD);
    }

    /** Whether a condition may have this value on Windows, and cannot have it on Linux. */
    public static boolean holdsOnlyOnWindows(String condition, boolean value) {
        Expression parsed = Expression.parse(condition);
        return is(parsed, LINUX, !value) && !is(parsed, WINDOWS, !value);
    }

    public static boolean neverOnWindows(String condition, boolean value) {
        return is(Expression.parse(condition), WINDOWS, !value);
    }

    public static boolean mentionsWindows(String expression) {
        return expression.toLowerCase(Locale.ROOT).contains("\"" + TaskShell.WINDOWS + "\"");
    }

    /** Whether only Windows can run the file: it is a script of one of its shells, or starts as its programs do. */
    public static boolean isWindowsProgram(Path file) {
        if (WindowsCommandLine.hasExtension(file.toString(), "bat|cmd|ps1")) {
            return !startsWith(file, "#!");
        }
        return startsWith(file, "MZ");
    }

    /** A file that cannot be read is reported when it is to be sent. */
    private static boolean startsWith(Path file, String mark) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (var in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(mark.length()), mark.getBytes(UTF_8));
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean is(Expression expression, Attributes system, boolean value) {
        return expression.evaluate(system, 0).literal().equals(Boolean.toString(value));
    }

    private static Attributes system(String name) {
        return new Attributes(
                List.of(WorkerAttribute.of("os", name), WorkerAttribute.of("OpSys", name.toUpperCase(Locale.ROOT))));
    }
}
