package org.favorgrid.jobspec.condor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;

/** All that a submit file's text comes to. */
record Submitted(List<TaskSpec> tasks, List<String> notes) {
    static final Map<String, String> ENVIRONMENT =
            Map.of("HOME", "/home/ada", "LAB_KEY", "k", "LAB_URL", "u", "SSH_TTY", "/dev/pts/1");

    static Submitted of(Path folder, String text) throws IOException {
        return read(Files.writeString(folder.resolve("job.sub"), text), folder);
    }

    static Submitted read(Path file, Path folder) throws IOException {
        try (JobDescription description = SubmitFile.open(
                file, new SubmitContext(folder, ENVIRONMENT, position -> position + 1, JobReach.OWN_LAB))) {
            List<TaskSpec> tasks = new ArrayList<>();
            for (Optional<TaskSpec> task = description.next(); task.isPresent(); task = description.next()) {
                tasks.add(task.get());
            }
            return new Submitted(tasks, description.notes());
        }
    }

    /** As bash splits it, without the program. */
    static List<String> arguments(TaskSpec task) throws IOException {
        Process bash = new ProcessBuilder("bash", "-c", "printf '%s\\0' " + task.command()).start();
        List<String> words = List.of(new String(bash.getInputStream().readAllBytes(), UTF_8).split("\0", -1));
        return words.subList(1, words.size() - 1);
    }

    List<String> commands() {
        return tasks.stream().map(TaskSpec::command).toList();
    }

    TaskTransfers.Listed listed() {
        return (TaskTransfers.Listed) tasks.get(0).transfers();
    }

    TaskProfile profile() {
        return tasks.get(0).profile();
    }
}
