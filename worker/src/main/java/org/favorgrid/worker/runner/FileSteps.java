package org.favorgrid.worker.runner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.protocol.WindowsCommand;
import org.favorgrid.store.FileTrees;

/** Takes the steps on files that come before and after the process of a {@link WindowsCommand}. */
public final class FileSteps {
    private FileSteps() {}

    /**
     * Takes the steps in order, and returns why the task fails if one cannot be taken. No process of the task may be running.
     *
     * @param environment the task's variables, which hold the values of its conditions
     */
    public static Optional<String> take(
            List<WindowsCommand.FileStep> steps, Path taskFolder, Map<String, String> environment) {
        for (WindowsCommand.FileStep step : steps) {
            String[] condition = step.condition().split("=", 2);
            if (condition.length == 2 && !condition[1].equals(environment.get(condition[0]))) {
                continue;
            }
            try {
                Path from = taskFolder.resolve(step.from());
                if (!Files.exists(from)) {
                    return Optional.of(step.ifMissing());
                }
                take(step.kind(), from, taskFolder.resolve(step.to()));
            } catch (IOException | InvalidPathException e) {
                return Optional.of("the worker could not prepare " + step.to() + ": " + e.getMessage());
            }
        }
        return Optional.empty();
    }

    private static void take(WindowsCommand.FileStep.Kind kind, Path from, Path to) throws IOException {
        switch (kind) {
            case MAKE_FOLDER -> Files.createDirectories(to);
            case MOVE -> Files.move(from, vacated(to));
            case COPY -> {
                vacated(to);
                for (Path each : tree(from)) {
                    Files.copy(each, to.resolve(from.relativize(each)));
                }
            }
            case TOUCH -> {
                for (Path each : tree(to)) {
                    Files.setLastModifiedTime(each, FileTime.fromMillis(System.currentTimeMillis()));
                }
            }
        }
    }

    private static Path vacated(Path path) throws IOException {
        Files.createDirectories(path.resolveSibling(""));
        FileTrees.delete(path);
        return path;
    }

    /** The file, or the folder before all that is in it; nothing if it does not exist. */
    private static List<Path> tree(Path top) throws IOException {
        if (!Files.exists(top)) {
            return List.of();
        }
        try (Stream<Path> all = Files.walk(top)) {
            return all.toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
