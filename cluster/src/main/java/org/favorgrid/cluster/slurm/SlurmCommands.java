package org.favorgrid.cluster.slurm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cluster.core.BatchQueueException;
import org.favorgrid.store.ExternalProgram;

/** Runs Slurm's commands, each within a time limit. */
public class SlurmCommands {
    /** A user's own defaults for these commands would filter or reshape their answers. */
    private static final Pattern DEFAULTS =
            Pattern.compile("(SINFO|SQUEUE|SCANCEL|SCONTROL)_.*|SBATCH_(WAIT|ARRAY_INX)");

    private static final int MAX_LINES = 1_000_000;

    private final Map<String, String> environment;
    private final long patienceMillis;

    public SlurmCommands(Map<String, String> environment, long patienceMillis) {
        this.environment = environment;
        this.patienceMillis = patienceMillis;
    }

    public void checkInstalled() {
        try {
            run(List.of("sbatch", "--version"));
        } catch (BatchQueueException e) {
            throw new FavorException(
                    e.getMessage() + ". Run this on a login node, with Slurm's commands on your PATH.", e);
        }
    }

    /** Returns a default that the user has set for sbatch, by the name of its variable without SBATCH_. */
    Optional<String> sbatchDefault(String name) {
        return Optional.ofNullable(environment.get("SBATCH_" + name));
    }

    /** Returns the option that chooses this user's jobs. scancel has --me only from 22.05, and Java may know no name for the user. */
    static String ownJobs() {
        try {
            return "--user=" + Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<String> run(List<String> command) {
        var builder = new ProcessBuilder(command);
        builder.environment().clear();
        builder.environment().putAll(environment);
        builder.environment().keySet().removeIf(DEFAULTS.asMatchPredicate());
        builder.environment().put("SLURM_TIME_FORMAT", "%s");
        List<String> lines = new ArrayList<>();
        try {
            ExternalProgram.follow(builder, patienceMillis, line -> lines.size() < MAX_LINES && lines.add(line));
        } catch (IOException e) {
            throw new BatchQueueException("Slurm's " + command.get(0) + " " + e.getMessage());
        }
        return lines;
    }

    /** Asks for these format letters, and reads each line of the answer. Only the last field may hold a bar. */
    <T> List<T> table(List<String> command, String letters, Function<SlurmOutputRow, T> reader) {
        String format = letters.chars().mapToObj(letter -> "%" + (char) letter).collect(Collectors.joining("|"));
        List<T> rows = new ArrayList<>();
        // Without --noconvert, 1024 would be printed as 1K.
        for (String line :
                run(Stream.concat(command.stream(), Stream.of("--noheader", "--noconvert", "--format=" + format))
                        .toList())) {
            try {
                rows.add(reader.apply(new SlurmOutputRow(letters, List.of(line.split("\\|", letters.length())))));
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new BatchQueueException(
                        "Slurm's " + command.get(0) + " printed a line that cannot be read: " + Texts.brief(line, 200));
            }
        }
        return rows;
    }
}
