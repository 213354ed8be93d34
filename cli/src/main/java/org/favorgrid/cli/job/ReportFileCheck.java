package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.RunOption;

/** Checks the file that {@code --report} names, before the job starts. */
public final class ReportFileCheck {
    private ReportFileCheck() {}

    public static Optional<Path> file(JobOptions settings) {
        return settings.one(RunOption.REPORT)
                .map(given -> given.read(name -> report(given.base().resolve(name))));
    }

    private static Path report(Path file) throws IOException {
        Require.that(
                !Files.isDirectory(file)
                        && Files.isWritable(Files.exists(file) ? file : requireNonNull(file.getParent())),
                "it cannot be written. Name a file in a folder that exists");
        Require.that(mayBeReplaced(file), "it exists, and is not an earlier report. Remove it, or name another file");
        return file;
    }

    private static boolean mayBeReplaced(Path report) throws IOException {
        if (!Files.isRegularFile(report) || report.startsWith("/dev")) {
            return true;
        }
        try (InputStream in = Files.newInputStream(report)) {
            return new String(in.readNBytes(32), UTF_8).matches("(?s)\\s*(\\{\\s*(\"job\".*|}\\s*))?");
        }
    }
}
