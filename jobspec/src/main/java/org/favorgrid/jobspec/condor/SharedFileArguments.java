package org.favorgrid.jobspec.condor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.protocol.JobPaths;

/**
 * Makes up for the shared file system that {@code should_transfer_files = NO} expects, by sending the files that a
 * job's arguments name. It throws IllegalArgumentException for a path that a task could not reach.
 */
final class SharedFileArguments {
    private static final Pattern PATH_IN_WORD = Pattern.compile("[^\\s=,;<>|&'\"()]++");

    /** Every worker has its own of these. */
    private static final Pattern ON_EVERY_WORKER =
            Pattern.compile("/(usr|s?bin|lib\\w*|etc|dev|proc|sys)(/.*)?|/tmp|/");

    private final SubmitContext context;
    private final SubmitInputs inputs;

    /** The initial folder. A task finds its files at the job folder's path. */
    private final Path base;

    SharedFileArguments(SubmitContext context, String initialDir, SubmitInputs inputs) {
        this.context = context;
        this.inputs = inputs;
        base = context.jobFolder().resolve(initialDir).normalize();
    }

    /** Adds what the word names to the inputs, and returns the word as the task is to get it. */
    String take(String word) {
        String given = word;
        for (String path : Stream.concat(
                        Stream.of(word), PATH_IN_WORD.matcher(word).results().map(MatchResult::group))
                .filter(each -> !each.isEmpty() && !SubmitInputs.isUrl(each))
                .distinct()
                .toList()) {
            Path target = base.resolve(path).normalize();
            Optional<Path> top = path.startsWith("/")
                    ? baseAsSpeltIn(target)
                    : Optional.of(base).filter(target::startsWith);
            if (top.isEmpty()) {
                requireReachable(path, target);
            } else {
                add(top.get().relativize(target).toString());
                given = Texts.pathMention(top.get().toString())
                        .matcher(given)
                        .replaceAll(Matcher.quoteReplacement(context.jobFolder().toString()));
            }
        }
        return given;
    }

    /** An absolute path may reach the initial folder through a link. */
    private Optional<Path> baseAsSpeltIn(Path target) {
        return Stream.iterate(target, Objects::nonNull, Path::getParent)
                .filter(this::isBase)
                .findFirst();
    }

    private boolean isBase(Path folder) {
        try {
            return Files.isSameFile(folder, base);
        } catch (IOException absent) {
            return false;
        }
    }

    private void add(String path) {
        if (path.isEmpty() || !JobPaths.isPlain(path)) {
            return;
        }
        if (Files.exists(base.resolve(path))) {
            inputs.add(path, true);
        } else if (path.contains("/") && Files.isDirectory(base.resolve(JobPaths.parent(path)))) {
            inputs.folders().add(JobPaths.parent(path));
        }
    }

    /** On this machine a task sees the real files beyond the job folder. A word that is no file's, nor could be, is left alone. */
    private void requireReachable(String path, Path target) {
        Path folder = target.getParent();
        boolean isFile =
                Files.exists(target) || (folder != null && folder.getParent() != null && Files.isDirectory(folder));
        boolean isReached = context.reach() != JobReach.THIS_MACHINE
                ? ON_EVERY_WORKER.matcher(target.toString()).matches()
                : !target.startsWith(context.jobFolder())
                        && context.jobFolder().resolve(path).normalize().equals(target);
        Require.that(
                !isFile || isReached,
                ("the argument %s lies outside %s, and no file system is shared with tasks. Write should_transfer_files = YES, list an input in"
                                + " transfer_input_files, and give the program its bare name; a folder that all workers --share can stay as it is")
                        .formatted(Texts.brief(path, 200), base));
    }
}
