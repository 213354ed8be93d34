package org.favorgrid.broker.submission;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.BoundedInputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Limits;

/**
 * A job as its user hands it to their lab: its request, its tasks, and all that only the user's machine could settle. Opening one
 * reads all but the tasks, which come one at a time. Nothing in the file is trusted, and whatever is wrong with it gives a
 * FavorException.
 *
 * <p>The file is a magic number and a version, and then the fields under gzip. A lab keeps it across upgrades, so a change to the
 * fields needs a new version, and the old ones must still be read.
 */
public final class Submission implements JobDescription {
    public static final int MAX_TASKS = 10_000_000;

    /** The limit on the names of files that stayed on the user's machine. */
    public static final int MAX_STAYED = 250_000;

    static final int MAGIC = 0x46565342;
    static final int VERSION = 1;

    private static final long MAX_HEADER_BYTES = 64L << 20;
    private static final long MAX_TASK_BYTES = 8L << 20;
    private static final long MAX_UNPACKED_BYTES = 4L << 30;

    private final InputStream file;
    private final IOSupplier<JobDescription> opener;
    private final FieldReader in;
    private final JobRequest request;
    private final String label;
    private final int total;
    private final List<Integer> numbers;
    private final SettledSoftware software;
    private final List<TaskProfile> groups;
    private final List<String> stayed;
    private int tasksRead;
    private boolean followsBarrier;
    private boolean hasEnded;

    private Submission(InputStream file, Path copy, Path softwareFolder, IOSupplier<JobDescription> opener)
            throws IOException {
        this.file = file;
        this.opener = opener;
        var start = new DataInputStream(file);
        Require.that(start.readInt() == MAGIC, "it is no submission");
        int version = start.readInt();
        FormatVersion.refuseNewer("the submitted job", version, VERSION);
        Require.that(version == VERSION, "its format is unknown");
        in = new FieldReader(new BufferedInputStream(BoundedInputStream.builder()
                .setInputStream(new GZIPInputStream(file))
                .setMaxCount(MAX_UNPACKED_BYTES)
                .setOnMaxCount((most, count) -> Require.that(false, "its tasks are larger than the limit of 4 GiB"))
                .get()));
        request = RequestCodec.readRequest(in, copy, softwareFolder);
        in.allow(MAX_HEADER_BYTES, "its software and names of files are larger than the limit of 64 MiB");
        label = Texts.brief(in.text(), Limits.TEXT_CHARS);
        total = in.number(1, MAX_TASKS);
        numbers = in.list(() -> in.number(1, Integer.MAX_VALUE));
        software = RequestCodec.readSoftware(in);
        groups = in.list(() -> TaskCodec.readProfile(in));
        Require.that(!groups.isEmpty() && groups.size() <= Limits.PARTS, "it must have from 1 to 256 kinds of task");
        for (TaskProfile group : groups) {
            // Workers would refuse settings that these refuse.
            request.settings(group);
        }
        stayed = in.list(in::jobPath);
        Require.that(stayed.size() <= MAX_STAYED, "it names too many files that stayed");
    }

    /**
     * Opens a submission at the lab.
     *
     * @param copy the real path of the lab's copy of the job folder
     * @param software holds the job's packs and layers, by digest
     */
    public static Submission open(Path file, Path copy, Path software) throws IOException {
        InputStream stream = new BufferedInputStream(Files.newInputStream(file));
        try {
            return new Submission(stream, copy, software, () -> open(file, copy, software));
        } catch (IOException | RuntimeException e) {
            stream.close();
            throw refusal(e);
        }
    }

    /** Returns the request, which has the user's own paths and none of their environment. */
    public JobRequest request() {
        return request;
    }

    public SettledSoftware software() {
        return software;
    }

    /** Returns the numbers that {@code $(Cluster)} or {@code $JOB} stood for, by position. */
    public List<Integer> numbers() {
        return numbers;
    }

    /** Returns the files and folders that tasks would have found on the user's machine, and that were not sent. */
    public List<String> stayed() {
        return stayed;
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public long size() {
        return total;
    }

    @Override
    public Optional<JobDescription> secondReader() throws IOException {
        return Optional.of(opener.get());
    }

    @Override
    public Optional<TaskSpec> next() {
        try {
            in.allow(MAX_TASK_BYTES, "a task is larger than the limit of 8 MiB");
            if (tasksRead == total) {
                if (!hasEnded) {
                    hasEnded = true;
                    in.end();
                }
                return Optional.empty();
            }
            if (!followsBarrier && in.flag()) {
                followsBarrier = true;
                return Optional.of(new TaskSpec(
                        in.number(0, Integer.MAX_VALUE),
                        "wait",
                        Map.of(),
                        TaskTransfers.Inferred.NONE,
                        TaskProfile.PLAIN));
            }
            followsBarrier = false;
            tasksRead++;
            TaskSpec task = TaskCodec.readTask(in, groups);
            Require.that(
                    !task.isBarrier()
                            && (task.transfers() instanceof TaskTransfers.Listed)
                                    == (request.mode() == FolderAccess.Mode.LISTED),
                    "a task does not fit its job");
            return Optional.of(task);
        } catch (IOException | RuntimeException e) {
            throw refusal(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private static FavorException refusal(Exception cause) {
        return cause instanceof FavorException known
                ? known
                : new FavorException(
                        "the lab cannot take this job: %s. Split it if it is too large, and otherwise submit it again."
                                .formatted(
                                        cause instanceof EOFException
                                                ? "it is cut short"
                                                : Texts.brief(String.valueOf(cause.getMessage()), 200)),
                        cause);
    }
}
