package org.favorgrid.broker.software;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.SoftwareTable;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.jobspec.shell.ShellAnalysis;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.PackedSoftware;
import org.favorgrid.software.SoftwarePacker;
import org.favorgrid.software.image.ContainerImage;
import org.favorgrid.software.image.ImageLoader;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.SoftwareCodec;
import org.jspecify.annotations.Nullable;

/**
 * Plans the software of one run. It is shown each task as that is planned, and is then {@linkplain #settle settled}: it packs the
 * software, loads the images, journals both, and refuses outside paths that they do not cover. A stream's tasks and the end of a
 * large sweep come after that, and are only checked against what has been packed.
 */
public final class SoftwarePlanner {
    /** Makes the error for a line of the job's description. */
    public interface Blame {
        FavorException at(int line, String causeAndRemedy);
    }

    /**
     * What settling has found.
     *
     * @param profiles the task groups in their order, with what the software needs of a worker
     * @param notes whole sentences for the user
     */
    public record Settled(List<TaskProfile> profiles, List<String> notes) {}

    private final JobRequest request;
    private final Journal journal;
    private final boolean preview;
    private final SoftwareMentions mentions;
    private final Optional<OutsidePathFinder> outside;
    private final OutsidePathCheck lacking = new OutsidePathCheck();
    private final Map<String, GroupSoftware> byImage = new LinkedHashMap<>();
    private final List<String> mounts = new ArrayList<>();
    private @Nullable SoftwareStore store;
    private @Nullable Path held;

    /** A preview pulls no image, and leaves nothing held. */
    public SoftwarePlanner(JobRequest request, Journal journal, boolean preview) {
        this.request = request;
        this.journal = journal;
        this.preview = preview;
        mentions = new SoftwareMentions(request);
        outside = request.isSealed() && request.mode() == FolderAccess.Mode.WHOLE
                ? Optional.of(new OutsidePathFinder(request))
                : Optional.empty();
    }

    /** Takes in a task, with the analysis of its line or of its engine's command. */
    public void addCommand(TaskSpec task, String command, ShellAnalysis analysis) {
        if (byImage.isEmpty()) {
            mentions.addCommand(command, analysis);
        } else if (request.onGrid() && isAutomatic(task.profile().image())) {
            analysis.calls().stream().filter(mentions::isNewProgram).forEach(this::checkLateProgram);
        }
        check(task, analysis.mentions(), true);
    }

    /** Takes in a task's line for an engine, and the possible paths in it. */
    public void addEngineLine(TaskSpec task, List<PathMention> paths) {
        mentions.addEngineLine(task.command());
        check(task, paths, false);
    }

    /** Takes in a task of a submit file or JDF. */
    public void addListed(TaskSpec task, TaskTransfers.Listed transfers) {
        if (byImage.isEmpty() && transfers.windows().isEmpty()) {
            mentions.addListed(task.command(), transfers.sends());
        }
    }

    /** Makes the software of these task groups ready to travel, and journals it. */
    public Settled settle(Collection<TaskProfile> profiles, Blame blame, ByteProgress progress) throws IOException {
        List<String> images =
                profiles.stream().map(TaskProfile::image).distinct().toList();
        for (String named : request.sharedImages()) {
            if (images.stream().noneMatch(image -> isSameImage(image, named))) {
                throw new FavorException(
                        "--software %s: there is no such file or folder, and it is not the job's image. Check its name."
                                .formatted(Texts.brief(named, 200)));
            }
        }
        // No software covers a path that is written to, so that is refused before anything is packed.
        lacking.refuseWrites(blame);
        try {
            prepare(images, progress);
        } catch (IllegalArgumentException e) {
            throw new FavorException(
                    Texts.sentence(String.valueOf(e.getMessage()))
                            + " Send less, with --software none and --software PATH.",
                    e);
        } finally {
            if (preview && held != null) {
                JobSoftwareStore.release(request, held);
            }
        }
        byImage.values().forEach(this::record);
        if (request.onGrid()
                && byImage.values().stream()
                        .noneMatch(group -> group.whyHomeOnly().isEmpty())) {
            journal.software().markHomeOnly();
        }
        Optional<TaskNeeds.Requirement> share = requireShare(blame);
        List<GroupSoftware> given =
                byImage.values().stream().filter(this::isGiven).toList();
        return new Settled(
                profiles.stream().map(profile -> withNeeds(profile, share)).toList(), SoftwareNotes.of(request, given));
    }

    private void check(TaskSpec task, List<PathMention> paths, boolean isBash) {
        for (OutsidePath path :
                outside.isEmpty() ? List.<OutsidePath>of() : outside.get().find(task, paths, isBash)) {
            if (byImage.isEmpty()) {
                lacking.add(path);
            } else if (path.use() == OutsidePath.Use.WRITTEN || (!request.onGrid() && !path.isCoveredBy(mounts))) {
                // On the grid a worker may share what is read, and it is too late to ask.
                throw new IllegalArgumentException(OutsidePathAdvice.of(List.of(path), false));
            }
        }
    }

    /** Refuses a program that would have travelled, had one of the first tasks called it. */
    private void checkLateProgram(String name) {
        Stream.of(request.usersEnvironment().getOrDefault("PATH", "").split(":", -1))
                .map(folder -> request.folder().resolve(folder).resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst()
                .filter(file -> !file.startsWith(request.folder())
                        && !OutsidePathFinder.isSystem(file.toString())
                        && mounts.stream().noneMatch(file::startsWith)
                        && request.software().stream().noneMatch(file::startsWith))
                .ifPresent(file -> {
                    throw new IllegalArgumentException(
                            "it calls %s, which did not travel, since none of the first tasks calls it. Add %s"
                                    .formatted(file, SoftwareNotes.options(List.of(file.toString()))));
                });
    }

    private void prepare(List<String> images, ByteProgress progress) throws IOException {
        List<Path> named = request.software().stream()
                .filter(path -> images.stream()
                        .noneMatch(image -> image.startsWith("/")
                                && Path.of(image).normalize().equals(path)))
                .toList();
        Map<Boolean, PackedSoftware> packed = new HashMap<>();
        for (String reference : images) {
            Optional<ContainerImage> image = reference.isEmpty() || preview
                    ? Optional.empty()
                    : Optional.of(ImageLoader.load(
                            reference,
                            journal.software().pinnedDigest(reference),
                            request.usersEnvironment(),
                            store(),
                            progress));
            boolean automatic = isAutomatic(reference);
            // Tasks on this machine need no packs, but earlier results from the grid stand only if their software is
            // still there.
            boolean packs = request.onGrid()
                    || !reference.isEmpty()
                    || !journal.software().isEmpty();
            if (!packed.containsKey(automatic) && packs && (automatic || !named.isEmpty())) {
                packed.put(automatic, SoftwarePacker.pack(mentions.request(named, automatic), this::store, progress));
            }
            boolean staysHome = image.filter(ContainerImage::neededCredentials).isPresent()
                    && request.sharedImages().stream().noneMatch(shared -> isSameImage(reference, shared));
            var group =
                    new GroupSoftware(reference, image, staysHome, packed.getOrDefault(automatic, PackedSoftware.NONE));
            mounts.addAll(group.forOwnLab(request).mounts());
            byImage.put(reference, group);
        }
    }

    private void record(GroupSoftware group) {
        if (!group.whyHomeOnly().isEmpty() && request.scheduling().verifyShare() > 0) {
            throw new FavorException(Texts.printable("--verify compares labs, and this job runs in only one: it "
                    + group.whyHomeOnly() + ". Add that, or drop --verify."));
        }
        Software own = isGiven(group) ? group.forOwnLab(request) : Software.NONE;
        if (!own.equals(Software.NONE) || !group.contents().isEmpty()) {
            journal.software()
                    .add(
                            group.reference(),
                            group.image().map(ContainerImage::digest).orElse(""),
                            group.contents(),
                            new SoftwareTable.Entry(
                                    new Bytes(SoftwareCodec.encode(own)),
                                    new Bytes(
                                            SoftwareCodec.encode(request.onGrid() ? group.forOtherLabs(request) : own)),
                                    request.onGrid() ? group.whyHomeOnly() : "",
                                    request.onGrid() ? group.withheld() : List.of()));
        }
    }

    /** Returns what workers must share for the commands to find the outside paths that they read. */
    private Optional<TaskNeeds.Requirement> requireShare(Blame blame) {
        List<OutsidePath> read = lacking.readsBeyond(mounts);
        if (read.isEmpty()) {
            return Optional.empty();
        }
        FavorException refusal = blame.at(read.get(0).line(), OutsidePathAdvice.of(read, request.onGrid()));
        if (!request.onGrid()) {
            throw refusal;
        }
        journal.software().setIfUnshared(String.valueOf(refusal.getMessage()));
        return Optional.of(
                ShareRequirement.of(read.stream().map(OutsidePath::existing).toList()));
    }

    private TaskProfile withNeeds(TaskProfile profile, Optional<TaskNeeds.Requirement> share) {
        if (profile.shell().runsOnWindows()) {
            // It brings its programs as inputs, and gets no software.
            return profile;
        }
        GroupSoftware group = requireNonNull(byImage.get(profile.image()));
        TaskNeeds needs = profile.needs();
        // A worker is ruled out by the first that it fails, and the refusal needs to know of all that lack the share.
        List<TaskNeeds.Requirement> all = Stream.of(
                        share.stream().toList(),
                        needs.requirements(),
                        isGiven(group) ? group.requirements() : List.<TaskNeeds.Requirement>of())
                .flatMap(List::stream)
                .distinct()
                .toList();
        if (all.size() > TaskNeeds.MAX_REQUIREMENTS) {
            throw new FavorException(
                    "with those of its software, a task has more than the limit of 16 requirements. Join yours with &&.");
        }
        return profile.with(
                new TaskNeeds(needs.shape(), needs.disk(), needs.durationMillis(), all, needs.rank(), needs.shell()));
    }

    /** Whether tasks are given this software, and do not simply run among the user's. */
    private boolean isGiven(GroupSoftware group) {
        return request.onGrid() || !group.reference().isEmpty();
    }

    private boolean isAutomatic(String image) {
        return request.findsSoftware() && image.isEmpty();
    }

    private SoftwareStore store() throws IOException {
        if (store == null) {
            // A preview's journal may be on another file system than the store.
            held = preview
                    ? Files.createTempDirectory(
                            FileTrees.createPrivate(request.stateFolder().resolve("user")), "dry-run-")
                    : journal.folder().software();
            store = JobSoftwareStore.open(request, held);
        }
        return store;
    }

    private static boolean isSameImage(String one, String other) {
        return one.replaceFirst("^docker://", "").equals(other.replaceFirst("^docker://", ""));
    }
}
