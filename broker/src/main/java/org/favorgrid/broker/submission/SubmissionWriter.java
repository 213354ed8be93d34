package org.favorgrid.broker.submission;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.JobPaths;

/**
 * Writes a {@link Submission} while its job is being planned on the user's machine. What comes first in the file is known last, so
 * the tasks wait in a file of their own.
 */
public final class SubmissionWriter implements Closeable {
    public static final String TOO_MANY_TASKS =
            "a submitted job has a limit of 10,000,000 tasks. Split it, or use `favor run`.";

    private final JobRequest request;
    private final Path tasksFile;
    private final OutputStream tasks;
    private final FieldWriter fields;
    private int total;

    /** The scratch file is the caller's to delete. */
    public SubmissionWriter(JobRequest request, Path scratch) throws IOException {
        this.request = request;
        tasksFile = scratch;
        tasks = compressed(Files.newOutputStream(scratch));
        fields = new FieldWriter(tasks);
    }

    /**
     * Adds a task, and returns it as the lab will read it: what it lists is named by paths of the job.
     *
     * @param barrier the line of the {@code wait} that comes just before it, if one does
     */
    public TaskSpec add(TaskSpec described, int group, OptionalInt barrier) throws IOException {
        Require.that(++total <= Submission.MAX_TASKS, TOO_MANY_TASKS);
        TaskSpec task = described.transfers() instanceof TaskTransfers.Listed listed
                ? new TaskSpec(
                        described.line(),
                        described.command(),
                        described.parameters(),
                        withJobPaths(listed),
                        described.profile())
                : described;
        fields.flag(barrier.isPresent());
        if (barrier.isPresent()) {
            fields.number(barrier.getAsInt());
        }
        TaskCodec.write(fields, task, group);
        return task;
    }

    /**
     * Writes the submission, once all tasks have been added.
     *
     * @param groups the task groups by number, with all that their programs and software need of a worker
     */
    public void write(
            Path file,
            String label,
            List<Integer> numbers,
            SettledSoftware software,
            List<TaskProfile> groups,
            Collection<String> stayed)
            throws IOException {
        if (stayed.size() > Submission.MAX_STAYED) {
            throw new FavorException(
                    "more than the limit of 250,000 files would stay on this machine, beside those that are sent."
                            + " List them in .favorignore, or submit from a folder of the job's own.");
        }
        tasks.close();
        try (var stream = new DataOutputStream(Files.newOutputStream(file))) {
            stream.writeInt(Submission.MAGIC);
            stream.writeInt(Submission.VERSION);
            try (OutputStream header = compressed(CloseShieldOutputStream.wrap(stream))) {
                var out = new FieldWriter(header);
                RequestCodec.write(out, request);
                out.text(label);
                out.number(total);
                out.list(numbers, number -> out.number(number));
                RequestCodec.write(out, software);
                out.list(groups, group -> TaskCodec.write(out, group));
                out.texts(stayed);
            }
            // Two gzip streams, one after the other, read as one.
            Files.copy(tasksFile, stream);
        }
    }

    @Override
    public void close() throws IOException {
        tasks.close();
    }

    private TaskTransfers.Listed withJobPaths(TaskTransfers.Listed listed) {
        return new TaskTransfers.Listed(
                listed.script(),
                listed.sends().stream()
                        .map(send -> new TaskTransfers.Send(jobPath(send.from()), send.to(), send.program()))
                        .toList(),
                listed.fetches().stream()
                        .map(fetch -> new TaskTransfers.Fetch(fetch.from(), jobPath(fetch.to()), fetch.when()))
                        .toList(),
                listed.rest().map(rest -> new TaskTransfers.Rest(jobPath(rest.to()), rest.deep(), rest.when())),
                listed.log(),
                listed.checkpoint(),
                listed.check(),
                listed.windows());
    }

    private String jobPath(String written) {
        String path = request.shortest(written);
        return path.startsWith("/") ? JobPaths.outside(path) : path;
    }

    private static OutputStream compressed(OutputStream file) throws IOException {
        return new BufferedOutputStream(new GZIPOutputStream(file, 1 << 16), 1 << 16);
    }
}
