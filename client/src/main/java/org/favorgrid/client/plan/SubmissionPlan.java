package org.favorgrid.client.plan;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.favorgrid.broker.journal.JobNumbers;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OriginalFileTable;
import org.favorgrid.broker.journal.SoftwareTable;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.broker.submission.SubmissionWriter;
import org.favorgrid.broker.usage.OutsideFolderCheck;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.SoftwareCodec;

/**
 * A job that has been planned on the user's machine for its lab to run, with every refusal and note of {@code favor run}. No input
 * is hashed. The job's software is held until this is closed.
 */
public final class SubmissionPlan implements Closeable {
    /**
     * What the job names, by paths of the job, and so must send beside what is visible in its folder.
     *
     * @param inFolder the files, links and folders that tasks name, even if hidden or ignored. Each stands for itself alone, and the
     *     folders on the way to it are here too.
     * @param followed the links for which the lab must store what they lead to
     * @param outside what is named beyond the job folder, and the folders on the way to it. Some may not exist. Each is to be followed
     *     if it is a link, and is true if all below it goes too, but for the job folder and FavorGrid's state.
     * @param listed the inputs of a submit file or JDF, and what a JDF's checks name. Each goes with all below it, and with every
     *     link followed.
     */
    public record Named(
            NavigableSet<String> inFolder,
            Set<String> followed,
            NavigableMap<String, Boolean> outside,
            NavigableSet<String> listed) {}

    private final JobRequest request;
    private final ScratchJournal scratch;
    private final Journal journal;
    private final SubmissionWriter writer;
    private final NamedPathCollector named;
    private final NavigableMap<Integer, Integer> numbers = new TreeMap<>();
    private final String label;
    private final int total;

    private SubmissionPlan(
            FavorHome home,
            JobSource source,
            JobRequest request,
            ScratchJournal scratch,
            EarlierSubmission earlier,
            PlanProgress progress)
            throws IOException {
        this.request = request;
        this.scratch = scratch;
        journal = scratch.journal();
        named = new NamedPathCollector(request, journal, scratch.view());
        JobNumbers fresh = journal.numbers(home.jobCounter());
        JobDescription tasks = source.tasks()
                .open(
                        position -> numbers.computeIfAbsent(
                                position,
                                at -> at < earlier.numbers().size()
                                        ? earlier.numbers().get(at)
                                        : fresh.take(at)),
                        request.reach());
        label = tasks.label();
        try (var written = new SubmissionWriter(request, journal.folder().root().resolve("tasks"))) {
            writer = written;
            JobPlanner planner = scratch.planner(
                    tasks,
                    new PlanPurpose.Submit((task, planned, barrier) ->
                            named.add(written.add(task, planned.part(), barrier), planned)));
            if (tasks.size() > Submission.MAX_TASKS) {
                throw tasks.problem(0, SubmissionWriter.TOO_MANY_TASKS);
            }
            earlier.imageDigests().forEach(journal.software()::pin);
            JobPlanner.Plan plan = planner.begin(true, progress);
            plan.sentences().forEach(progress.notes());
            total = plan.total();
        }
    }

    /**
     * Plans a job.
     *
     * @param request is made from the source, and must be one for the grid
     * @param earlier is what the lab says of the job's last submission
     */
    public static SubmissionPlan of(
            FavorHome home, JobSource source, JobRequest request, EarlierSubmission earlier, PlanProgress progress)
            throws IOException {
        // Software is held by hard links, so the journal must be on the disk of its store.
        var scratch =
                new ScratchJournal(request, FileTrees.createPrivate(home.root().resolve("user")), Optional.empty());
        try {
            return new SubmissionPlan(home, source, request, scratch, earlier.ifResumed(request), progress);
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(scratch, e::addSuppressed);
            throw e;
        }
    }

    public int total() {
        return total;
    }

    public Named named() throws IOException {
        return new Named(
                named.inFolder(),
                Set.copyOf(journal.originals().shown(OriginalFileTable.Shown.FOLLOWED)),
                journal.outside().all(),
                named.listed());
    }

    /** Returns the patterns that -o gives beyond the job folder. */
    public Set<String> outsideOutputs() {
        return named.outsideOutputs();
    }

    /** Returns the job folder as tasks would see it here: without what is ignored, and with the named links followed. */
    public FolderView view() {
        return scratch.view();
    }

    /** Returns the packs and layers of the job's software, each with its file. */
    public Map<Blob, Path> software() throws IOException {
        Map<Blob, Path> files = new LinkedHashMap<>();
        SettledSoftware.of(journal)
                .blobs()
                .forEach(blob -> files.put(blob, journal.folder().software().resolve(blob.digest())));
        return files;
    }

    /** Returns the paths in the job folder at which every task sees the job's software. */
    public Set<String> softwareInFolder() throws IOException {
        Set<String> common = null;
        for (String image : journal.profiles().all().stream()
                .map(TaskProfile::image)
                .distinct()
                .toList()) {
            Optional<SoftwareTable.Entry> entry = journal.software().find(image);
            List<String> mounts = entry.isEmpty()
                    ? List.of()
                    : SoftwareCodec.decode(entry.get().forOwnLab().array()).mounts();
            common = common == null ? new HashSet<>(mounts) : common;
            common.retainAll(mounts);
        }
        String folder = request.folder().toString();
        return Objects.requireNonNullElse(common, Set.<String>of()).stream()
                .filter(mount -> JobPaths.isWithin(mount, folder))
                .map(mount -> JobPaths.below(mount, folder))
                .collect(Collectors.toSet());
    }

    /**
     * Writes the {@link Submission}, and returns its file, which lasts until this is closed.
     *
     * @param stayed what is in the job folder, is not ignored and is not sent. A folder stands for all below it.
     */
    public Path write(Collection<String> stayed) throws IOException {
        Set<String> all = new TreeSet<>(stayed);
        all.addAll(OutsideFolderCheck.unsent(
                request, journal.outside(), scratch.view().outside()));
        Path file = journal.folder().root().resolve("submission");
        writer.write(
                file,
                label,
                List.copyOf(numbers.values()),
                SettledSoftware.of(journal),
                journal.profiles().all(),
                all);
        return file;
    }

    @Override
    public void close() throws IOException {
        scratch.close();
    }
}
