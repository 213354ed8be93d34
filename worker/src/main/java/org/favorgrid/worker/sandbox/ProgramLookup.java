package org.favorgrid.worker.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Finds the programs that set a sandbox up. */
final class ProgramLookup {
    private ProgramLookup() {}

    /** Returns the first of that name on this process's PATH. Relative folders are skipped, since they could lead to a job's files. */
    static Optional<Path> onPath(String name) {
        for (String folder : Objects.requireNonNullElse(System.getenv("PATH"), "/usr/bin:/bin")
                .split(":", -1)) {
            Path program = Path.of(folder, name);
            if (folder.startsWith("/") && Files.isRegularFile(program) && Files.isExecutable(program)) {
                return Optional.of(program);
            }
        }
        return Optional.empty();
    }
}
