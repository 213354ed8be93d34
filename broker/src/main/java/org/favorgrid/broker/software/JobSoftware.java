package org.favorgrid.broker.software;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.SentTable;
import org.favorgrid.broker.journal.SoftwareTable;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.DigestVerifyingStream;
import org.favorgrid.store.SoftwareCodec;

/**
 * The software of a running job, as its journal has it. It says which description a worker gets, and serves descriptions, packs and
 * layers by their digests. Any thread may {@link #open} a blob, and the rest is for the broker's.
 */
public final class JobSoftware {
    /** Reports that a pack or layer is no longer as it was stored. It has been dropped, so the next run makes it again. */
    public static final class Damaged extends IOException {
        Damaged() {
            super("the stored copy of the job's software was damaged, and has been dropped");
        }
    }

    /** One task group's descriptions. It is private if the own lab's tasks may use something that other labs do not get. */
    private record Group(
            String image, Blob forOwnLab, Blob forOtherLabs, List<SentTable.Item> sent, boolean isPrivate) {}

    private final List<Group> groups = new ArrayList<>();
    private final Map<Blob, byte[]> descriptions = new HashMap<>();
    private final Set<Blob> forOwnLab = new HashSet<>();
    private final Set<Blob> forOtherLabs = new HashSet<>();
    private final SoftwareHistory history;
    private final long firstSerial;
    private final SoftwareStore store;

    public JobSoftware(JobRequest request, Journal journal) throws IOException {
        history = new SoftwareHistory(journal);
        firstSerial = Journal.firstSerial(journal.header().orElseThrow().run());
        store = JobSoftwareStore.open(request, journal.folder().software());
        for (TaskProfile profile : journal.profiles().all()) {
            SoftwareTable.Entry entry = profile.shell().runsOnWindows()
                    ? null
                    : journal.software().find(profile.image()).orElse(null);
            if (entry == null) {
                groups.add(new Group(profile.image(), Blob.EMPTY, Blob.EMPTY, List.of(), false));
                continue;
            }
            Software own = SoftwareCodec.decode(entry.forOwnLab().array());
            Software other = request.staysHome(profile)
                    ? Software.NONE
                    : SoftwareCodec.decode(entry.forOtherLabs().array());
            groups.add(new Group(
                    profile.image(),
                    offer(own, forOwnLab),
                    offer(other, forOtherLabs),
                    items(profile.image(), other),
                    !entry.withheld().isEmpty()
                            || (!other.equals(Software.NONE) && !own.variables().equals(other.variables()))));
        }
    }

    /** The names of the variables that software sets wherever the tasks of any group may run. */
    public static Set<String> variables(JobRequest request, Journal journal) throws IOException {
        Set<String> everywhere = null;
        for (TaskProfile profile : journal.profiles().all()) {
            SoftwareTable.Entry entry = journal.software().find(profile.image()).orElse(null);
            if (entry == null) {
                return Set.of();
            }
            boolean staysHome =
                    request.staysHome(profile) || !entry.whyHomeOnly().isEmpty();
            Set<String> names = new HashSet<>();
            SoftwareCodec.decode((staysHome ? entry.forOwnLab() : entry.forOtherLabs()).array())
                    .variables()
                    .forEach(pair -> names.add(StringUtils.substringBefore(pair, '=')));
            names.retainAll(everywhere == null ? Set.copyOf(names) : everywhere);
            everywhere = names;
        }
        return everywhere == null ? Set.of() : everywhere;
    }

    /** The options that would send other labs what they run tasks without. It is empty if they lack nothing. */
    public static String withheld(SoftwareTable.Entry entry) {
        return SoftwareNotes.options(entry.withheld());
    }

    /** The description for a worker that runs tasks of this group, or the empty blob. */
    public Blob description(int group, boolean otherLab) {
        return otherLab ? groups.get(group).forOtherLabs() : groups.get(group).forOwnLab();
    }

    /** What another lab gets with the description for this group. */
    public List<SentTable.Item> sentToOtherLabs(int group) {
        return groups.get(group).sent();
    }

    /** Opens a description, pack or layer. Empty if it is none, or none that this lab may have. */
    public Optional<InputStream> open(Blob blob, long offset, boolean otherLab, Consumer<IOException> onDamage)
            throws IOException {
        if (!forOtherLabs.contains(blob) && (otherLab || !forOwnLab.contains(blob))) {
            return Optional.empty();
        }
        if (offset >= blob.size()) {
            // A peer asks whether it may pass on its cached copy.
            return Optional.of(InputStream.nullInputStream());
        }
        Closeable drop = () -> {
            store.discard(blob);
            onDamage.accept(new Damaged());
        };
        byte[] description = descriptions.get(blob);
        InputStream in;
        try {
            in = description != null
                    ? new ByteArrayInputStream(description)
                    : new DigestVerifyingStream(
                            Files.newInputStream(store.file(blob)), blob, "the job's software is damaged", drop);
        } catch (NoSuchFileException gone) {
            drop.close();
            throw new Damaged();
        }
        try {
            // What is skipped is read, so that the digest is checked even if a transfer resumes.
            in.skipNBytes(offset);
        } catch (IOException e) {
            in.close();
            throw e;
        }
        return Optional.of(in);
    }

    /** Returns the result, made stale if it outlived a run that had other software, or kept at home if it is such a checkpoint. */
    public AttemptResult check(int part, AttemptResult result, boolean otherLab) {
        Group group = groups.get(part);
        long serial = result.attempt().serial();
        AttemptOutcome outcome = result.outcome();
        if (serial < firstSerial
                && !(outcome == AttemptOutcome.FAILED
                        ? history.isSame(serial, group.image())
                        : history.isAllThere(serial, group.image()))) {
            return result.with(AttemptOutcome.STALE, "the job's software has changed since it began");
        }
        return outcome == AttemptOutcome.CHECKPOINTED && !otherLab && group.isPrivate()
                ? result.with(outcome, "its checkpoint was made with software that stays in your lab")
                : result;
    }

    /** Whether {@link #check} could change the result. */
    public boolean concerns(AttemptResult result) {
        return result.attempt().serial() < firstSerial || result.outcome() == AttemptOutcome.CHECKPOINTED;
    }

    private static List<SentTable.Item> items(String image, Software software) {
        List<SentTable.Item> items = new ArrayList<>();
        if (!software.image().isEmpty()) {
            long bytes = software.image().stream().mapToLong(Blob::size).sum();
            items.add(new SentTable.Item(SentTable.Kind.IMAGE, image, "", bytes));
        }
        software.mounts().forEach(mount -> items.add(SentTable.Item.named(SentTable.Kind.SOFTWARE, mount)));
        software.variables()
                .forEach(pair -> items.add(
                        SentTable.Item.named(SentTable.Kind.VARIABLE, StringUtils.substringBefore(pair, '='))));
        return items;
    }

    private Blob offer(Software software, Set<Blob> allowed) {
        if (software.equals(Software.NONE)) {
            return Blob.EMPTY;
        }
        byte[] encoded = SoftwareCodec.encode(software);
        Blob description = Blob.of(encoded);
        descriptions.put(description, encoded);
        allowed.add(description);
        allowed.addAll(software.image());
        allowed.addAll(software.packs());
        return description;
    }
}
