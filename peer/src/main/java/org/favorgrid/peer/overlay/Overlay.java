package org.favorgrid.peer.overlay;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.LoadReport;
import org.favorgrid.protocol.WorkerSummary;

/**
 * A peer's part in the grid, as a single-threaded state machine: which labs it has links to, and what it tells them.
 *
 * <p>Two things spread from neighbour to neighbour. A lab's <b>contact</b> changes seldom, and every peer stores it.
 * A peer gives notice of a new one, a neighbour that lacks it requests it, and digests make up for what was missed. A
 * lab's <b>report</b> gives its load and shows that it is online. It is pushed in bounded batches, and reports that say
 * something new about slots go first.
 *
 * <p>A link is kept while either end has a use for it, as a neighbour or for trade, and closed some time after.
 */
public final class Overlay {
    /** How many links that this peer has not asked for it takes from accepted labs, and how many from others. */
    public static final int MAX_INCOMING_LINKS = 256;

    /** A link that neither end has had a use for in this time is closed. */
    public static final long IDLE_MILLIS = 30_000;

    /** A lab is offline once so many of its reports have been missed. */
    private static final int MISSED_REPORTS = 3;

    /** After this time, a contact that was requested and has not come is requested again at the next notice. */
    private static final long REQUEST_MILLIS = 10_000;

    private record Request(ContactVersion version, LabId from, long at) {}

    private final LabDirectory directory;
    private final DirectoryEntry self;
    private final NeighbourChoice choice;
    private final OwnAnnouncements own;
    private final GridSigner signer;
    private final OverlayListener listener;
    private final SplittableRandom random;
    private final Map<DirectoryEntry, GossipLink> links = new LinkedHashMap<>();

    /** The linked labs that have sent gossip. One that refuses a link does so after it has opened. */
    private final Set<DirectoryEntry> answering = new HashSet<>();

    private final Map<LabId, Request> requested = new LruMap<>(Limits.LABS);

    private Set<DirectoryEntry> neighbours = Set.of();
    private Set<LabId> traders = Set.of();

    /** The labs that the listener has been told to keep links to. */
    private Set<LabId> wanted = new LinkedHashSet<>();

    private boolean chooseAgain;
    private boolean usesChanged;
    private long nextRound = Long.MIN_VALUE;
    private long nextWake = Long.MIN_VALUE;

    /**
     * Who this lab is in the grid.
     *
     * @param epoch higher at each start of its peer
     * @param seed decides its neighbours, and should be secret
     * @param capacity the most other labs that it knows, besides those that it is told of by {@link #know}
     */
    public record Member(LabId lab, long epoch, LabContact contact, GridSigner signer, long seed, int capacity) {}

    public Overlay(Member member, Supplier<LabLoad> load, OverlayListener listener) {
        this.listener = listener;
        signer = member.signer();
        directory = new LabDirectory(member.capacity());
        self = directory.add(member.lab());
        random = new SplittableRandom(member.seed());
        choice = new NeighbourChoice(random.nextLong());
        own = new OwnAnnouncements(signer, member.epoch(), member.contact(), load);
    }

    /** Changes how this lab can be reached. */
    public void announce(LabContact contact) {
        own.set(contact);
    }

    public void announce(WorkerSummary workers) {
        own.set(workers);
    }

    public void loadMayHaveChanged() {
        own.loadMayHaveChanged();
    }

    /** Adds another lab, or updates it. */
    public void know(LabId id, boolean accepted) {
        DirectoryEntry lab = directory.find(id);
        if (lab == null) {
            lab = directory.add(id);
            choice.add(lab);
            chooseAgain = true;
        }
        lab.accepted = accepted;
    }

    /** Whether a lab that is not known yet may be added without {@link #crowding} one out. */
    public boolean hasRoom() {
        return !directory.isFull();
    }

    /** The lab that should be forgotten to make room for a newcomer with these inviters, if any should. */
    public Optional<LabId> crowding(List<LabId> inviters, Predicate<LabId> mayGo) {
        return directory
                .crowding(inviters, lab -> !lab.equals(self) && !lab.accepted && mayGo.test(lab.id))
                .map(lab -> lab.id);
    }

    public void forget(LabId id) {
        DirectoryEntry lab = directory.find(id);
        if (lab != null) {
            links.remove(lab);
            answering.remove(lab);
            links.values().forEach(link -> link.forget(lab));
            choice.remove(lab);
            directory.remove(lab);
            wanted.remove(id);
            chooseAgain = true;
        }
    }

    /** Takes a known lab's contact and passes it on. Returns false unless it is later than the one that was known. */
    public boolean learn(KnownContact contact) {
        DirectoryEntry lab = directory.find(contact.lab());
        if (lab == null || lab.equals(self) || !contact.version().isAfter(lab.version())) {
            return false;
        }
        requested.remove(lab.id);
        boolean moved = lab.contact == null
                || !lab.contact.contact().equals(contact.contact())
                || lab.version().epoch() != contact.version().epoch();
        if (moved) {
            choice.remove(lab);
        }
        directory.update(lab, contact);
        choice.add(lab);
        chooseAgain |= moved;
        neighbourLinks().forEach(link -> link.notice(lab));
        return true;
    }

    /** Sets the labs that this one needs links to for trade. */
    public void trade(Set<LabId> labs) {
        usesChanged |= !labs.equals(traders);
        traders = labs;
    }

    /** Whether there is room for a link from that lab. */
    public boolean admits(LabId id) {
        DirectoryEntry lab = directory.find(id);
        if (lab == null || wanted.contains(id) || links.containsKey(lab)) {
            return lab != null;
        }
        return links.keySet().stream()
                        .filter(other -> other.accepted == lab.accepted && !neighbours.contains(other))
                        .count()
                < MAX_INCOMING_LINKS;
    }

    public void linked(LabId id, long now) {
        DirectoryEntry lab = requireNonNull(directory.find(id));
        var link = new GossipLink(lab, now);
        links.put(lab, link);
        link.notice(self);
        link.notice(lab);
        link.report(self, true);
        usesChanged = true;
    }

    public void unlinked(LabId id, long now) {
        GossipLink link = links.remove(directory.find(id));
        if (link != null) {
            requested.values().removeIf(request -> request.from().equals(id));
            chooseAgain |= neighbours.contains(link.lab);
            if (!answering.remove(link.lab)) {
                choice.failed(link.lab, now);
            } else if (link.isUsed()) {
                // It would not have closed the link if it were well.
                expire(link.lab);
            }
        }
    }

    public void dialFailed(LabId id, long now) {
        DirectoryEntry lab = directory.find(id);
        if (lab != null && neighbours.contains(lab)) {
            choice.failed(lab, now);
            chooseAgain = true;
        }
    }

    /** Takes in gossip. The caller has checked the contacts in it, and passed them to {@link #learn}. */
    public void received(LabId from, Gossip gossip, long now) {
        GossipLink link = links.get(directory.find(from));
        if (link == null) {
            return;
        }
        if (answering.add(link.lab)) {
            choice.linked(link.lab);
            chooseAgain = true;
        }
        setUses(link, link.ours, gossip.use(), now);
        if (gossip.digest().array().length > 0) {
            directory.differingFrom(gossip.digest()).forEach(link::notice);
        }
        if (gossip.wantsAllReports()) {
            directory.all().stream()
                    .filter(lab -> lab.heard)
                    .forEach(lab ->
                            link.report(lab, requireNonNull(lab.report).load().hasRoom()));
        }
        gossip.notices().forEach(notice -> noticed(link, notice, now));
        gossip.requests().stream().map(directory::find).filter(Objects::nonNull).forEach(link::answer);
        gossip.reports().forEach(report -> reported(link, report, now));
    }

    /** Ends a turn, and tells the listener what is due. */
    public void turn(long now) {
        own.contactIfDue(directory.size(), now).ifPresent(contact -> {
            directory.update(self, contact);
            links.values().forEach(link -> link.notice(self));
            listener.announced(contact);
        });
        if (chooseAgain || now >= choice.nextWake()) {
            neighbours = choice.choose(answering, now);
            usesChanged = true;
            chooseAgain = false;
        }
        if (usesChanged) {
            applyUses(now);
        }
        if (!links.isEmpty()) {
            own.reportIfDue(directory.size(), now).ifPresent(report -> accept(self, report, now));
        }
        if (now >= nextRound) {
            round(now);
        }
        nextWake = Math.min(choice.nextWake(), own.nextWake(directory.size(), !links.isEmpty()));
        nextWake = Math.min(nextWake, directory.size() > 1 ? nextRound : Long.MAX_VALUE);
        for (GossipLink link : links.values()) {
            if (now >= link.nextWake()) {
                listener.send(link.lab.id, link.next(directory, now));
            }
            nextWake = Math.min(nextWake, link.nextWake());
        }
    }

    /** When {@link #turn} next has something to do by itself. */
    public long nextWake() {
        return nextWake;
    }

    /** Closes idle links, finds the labs that have gone silent, and compares digests with one neighbour. */
    private void round(long now) {
        nextRound = now + IDLE_MILLIS;
        for (GossipLink link : links.values()) {
            if (!link.isUsed() && now - link.usedAt >= IDLE_MILLIS) {
                listener.closeIdle(link.lab.id);
            }
        }
        long oldest = now - reportLife();
        directory.all().stream()
                .filter(lab -> lab.heard && lab.reportedAt < oldest && !links.containsKey(lab) && !lab.equals(self))
                .forEach(this::expire);
        List<GossipLink> all = neighbourLinks().toList();
        if (!all.isEmpty()) {
            all.get(random.nextInt(all.size())).compareDigests(false);
        }
    }

    private void applyUses(long now) {
        usesChanged = false;
        Set<LabId> before = wanted;
        wanted = new LinkedHashSet<>();
        neighbours.forEach(lab -> wanted.add(lab.id));
        traders.stream().filter(id -> directory.find(id) != null).forEach(wanted::add);
        before.stream().filter(id -> !wanted.contains(id)).forEach(listener::release);
        wanted.stream().filter(id -> !before.contains(id)).forEach(listener::connect);
        for (GossipLink link : links.values()) {
            Gossip.Use forTrade = wanted.contains(link.lab.id) ? Gossip.Use.TRADE : Gossip.Use.NONE;
            setUses(link, neighbours.contains(link.lab) ? Gossip.Use.NEIGHBOUR : forTrade, link.theirs, now);
        }
    }

    private void setUses(GossipLink link, Gossip.Use ours, Gossip.Use theirs, long now) {
        if (!link.isNeighbour() && (ours == Gossip.Use.NEIGHBOUR || theirs == Gossip.Use.NEIGHBOUR)) {
            link.compareDigests(neighbourLinks().findAny().isEmpty());
        }
        link.usedAt = link.isUsed() ? now : link.usedAt;
        link.ours = ours;
        link.theirs = theirs;
    }

    private void noticed(GossipLink link, Gossip.Notice notice, long now) {
        DirectoryEntry lab = directory.find(notice.lab());
        if (lab != null && !lab.version().isAfter(notice.version())) {
            link.hasContact(lab);
        }
        Request earlier = requested.get(notice.lab());
        boolean onItsWay =
                earlier != null && !notice.version().isAfter(earlier.version()) && now - earlier.at() < REQUEST_MILLIS;
        if (notice.version().isAfter(lab == null ? ContactVersion.NONE : lab.version())
                && !onItsWay
                && link.request(notice.lab())) {
            requested.put(notice.lab(), new Request(notice.version(), link.lab.id, now));
        }
    }

    private void reported(GossipLink link, Gossip.AgedReport aged, long now) {
        LoadReport report = aged.report();
        DirectoryEntry lab = directory.find(report.lab());
        if (lab == null || lab.contact == null || lab.equals(self)) {
            return;
        }
        int order = lab.report == null ? 1 : report.version().compareTo(lab.report.version());
        // A lab's own word on its own link is no replay, even if it is the report that had expired.
        boolean isNews = order > 0 || (order == 0 && !lab.heard && lab.equals(link.lab));
        if (isNews
                && report.version().epoch() >= lab.version().epoch()
                && aged.ageMillis() < reportLife()
                && signer.isAuthentic(report)) {
            accept(lab, report, now - aged.ageMillis());
            listener.heard(lab.id, report.load());
        }
        if (order >= 0) {
            link.hasReport(lab);
        }
    }

    private void accept(DirectoryEntry lab, LoadReport report, long madeAt) {
        boolean urgent = !lab.heard
                || report.load().differsInKindFrom(requireNonNull(lab.report).load());
        lab.report = report;
        lab.reportedAt = madeAt;
        lab.heard = true;
        for (GossipLink link : links.values()) {
            if (link.isNeighbour() && !link.lab.equals(lab)) {
                link.report(lab, urgent);
            }
        }
    }

    private void expire(DirectoryEntry lab) {
        lab.heard = false;
        listener.heard(lab.id, null);
    }

    private long reportLife() {
        return MISSED_REPORTS * OwnAnnouncements.repeatMillis(directory.size());
    }

    private Stream<GossipLink> neighbourLinks() {
        return links.values().stream().filter(GossipLink::isNeighbour);
    }
}
