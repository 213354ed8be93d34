package org.favorgrid.cluster.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.cluster.core.Pilot;
import org.favorgrid.store.FileTrees;

/** The pilots' batch script and logs, in a private folder that the nodes share. */
public record PilotFiles(Path folder) {
    private static final int LOGS_KEPT = 100;
    private static final int TAIL_BYTES = 4096;

    /**
     * Writes the script, which runs one worker on each node of its job. The worker gets the job's end, in seconds since
     * 1970, as its last argument. Administrators can read the script, so the command must hold no secret.
     *
     * <p>When a grace time begins, Slurm sends SIGTERM to every process of the job's steps, which would end the sandboxes, but not
     * to the script. So on a single node the worker takes the script's place, and the only step just waits for that signal. The
     * worker then reads the job's new end as a line on its standard input.
     */
    public void write(List<String> worker) throws IOException {
        FileTrees.createPrivate(logs());
        // The end is asked for, because the limit granted may not be the one requested.
        Files.writeString(
                script(), """
                #!/bin/bash
                set -e
                umask 077
                unset "${!SQUEUE_@}" SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_TRES_PER_TASK
                worker=(%s)
                on_each_node=(srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1
                  --whole --cpu-bind=none --mpi=none --export=ALL)
                job_end() { SLURM_TIME_FORMAT=%%s timeout 60 squeue --noheader --jobs="$SLURM_JOB_ID" --format=%%e; }
                if ((SLURM_JOB_NUM_NODES == 1)); then
                  exec < <("${on_each_node[@]}" --error=/dev/null /bin/sh -c 'echo started; exec sleep 365d' || :
                    job_end || echo 0)
                  # A site's task prolog may print lines first.
                  while read -r line && [[ $line != started ]]; do :; done
                  on_each_node=()
                fi
                end=$(job_end)
                exec "${on_each_node[@]}" "${worker[@]}" "$end"
                """.formatted(worker.stream().map(Texts::quoted).collect(Collectors.joining(" "))));
    }

    Path script() {
        return folder.resolve("pilot.sh");
    }

    public Path logs() {
        return folder.resolve("logs");
    }

    /** Deletes all but the newest logs and those of these pilots. */
    public void tidy(List<Pilot> alive) throws IOException {
        Set<Path> kept = alive.stream().map(pilot -> log(pilot.id())).collect(Collectors.toSet());
        FileTrees.children(logs()).stream()
                .filter(log -> !kept.contains(log))
                .sorted(Comparator.<Path>comparingInt(log -> log.toString().length())
                        .thenComparing(Comparator.naturalOrder())
                        .reversed())
                .skip(LOGS_KEPT)
                .forEach(FileTrees::deleteQuietly);
    }

    /** The end of what a pilot printed, without srun's usual remarks. */
    Optional<String> logTail(String id) {
        try (InputStream in = Files.newInputStream(log(id))) {
            in.skipNBytes(Math.max(0, Files.size(log(id)) - TAIL_BYTES));
            List<String> lines = new String(in.readNBytes(TAIL_BYTES), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.matches("srun: (?!error).*|srun: error: .*: tasks? .*"))
                    .toList();
            String last = String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size()));
            return Optional.of(Texts.brief(last.replaceFirst("\\.$", ""), 500)).filter(text -> !text.isEmpty());
        } catch (IOException e) {
            return Optional.of("it left no log in " + logs() + ", a folder that the nodes must share");
        }
    }

    private Path log(String id) {
        return logs().resolve(id + ".log");
    }
}
