package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.peer.reach.LabProbe;
import org.favorgrid.peer.reach.LabRoutes;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.sharing.RecentUse;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.LabStatusMessages;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.Json;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.OneShotRequest;
import org.favorgrid.transport.link.RefusedException;
import org.favorgrid.transport.link.UserRequests;

/** Gives an operator's command access to the lab's member database, and to the peer if it is running. */
public final class OperatorSession implements AutoCloseable {
    /** What users type for a role. */
    public enum Kind {
        LAB(Role.PEER),
        WORKER(Role.WORKER),
        USER(Role.USER);

        public final Role role;

        Kind(Role role) {
            this.role = role;
        }
    }

    /** Names the operator in the log of changes. */
    public static final String WHO = System.getProperty("user.name") + " (command line)";

    public final LabFolder folder;
    public final LabChain lab;
    public final MemberDatabase memberDatabase;
    public final OperatorActions actions;

    public OperatorSession() throws IOException {
        this(LabFolder.in(FavorHome.open()));
    }

    public OperatorSession(LabFolder folder) {
        this.folder = folder;
        lab = folder.authority().lab();
        memberDatabase = folder.memberDatabase(lab);
        actions = new OperatorActions(folder, lab.id(), memberDatabase, WHO);
    }

    /** Makes a running peer act on the member database as it is now, and returns what it sees. */
    public Optional<LabStatus> askPeer() throws IOException {
        Address address = folder.settings().local();
        // A peer that has its lock may still be opening its port.
        for (long giveUp = EventLoop.now() + 15_000; FolderLock.isHeld(folder.root()); ) {
            try {
                var request = new OneShotRequest();
                Link link = Dialer.dial(Credentials.load(folder.credentialsFile()), address, lab.id(), request);
                link.send(List.of(new Message.AskStatus()));
                List<Message> answer = request.answer();
                link.close("done");
                return Optional.of(LabStatusMessages.join(answer)
                        .orElseThrow(() -> new IOException("it answered " + answer.get(answer.size() - 1))));
            } catch (IOException | FavorException e) {
                if (EventLoop.now() > giveUp || e instanceof RefusedException) {
                    throw new FavorException(
                            "the peer is running, but cannot be asked: " + e.getMessage() + ". Start it again.", e);
                }
                java.util.concurrent.locks.LockSupport.parkNanos(
                        Duration.ofMillis(100).toNanos());
            }
        }
        return Optional.empty();
    }

    public MemberDirectory members() {
        return memberDatabase.with(tables -> new MemberDirectory(lab, tables));
    }

    /** Asks the running peer how it and the other labs reach each other. */
    public ReachReport reach() throws IOException {
        return ask(ReachService.REPORT, ReachReport.class);
    }

    /** Tries every other lab now: from the peer if it is running, and otherwise from this process. */
    public List<LabProbe> probeLabs() throws IOException {
        if (FolderLock.isHeld(folder.root())) {
            return List.of(ask(ReachService.PROBE, LabProbe[].class));
        }
        Address local = folder.settings().local();
        Credentials key = folder.authority().issue(Role.PEER, lab.name(), local);
        Map<LabId, String> names = new HashMap<>();
        var routes = new LabRoutes(() -> key, local, other -> names.getOrDefault(other, other.hex()));
        memberDatabase.change(tables -> tables.labs().notShutOut().forEach(other -> {
            names.put(other.id(), other.name());
            routes.know(
                    other.id(),
                    tables.contacts()
                            .find(other.id())
                            .map(stored -> VerifiedContact.verify(stored.signed(), lab.founder())
                                    .contact())
                            .orElse(LabContact.at(other.address())));
        }));
        return LabProbe.all(routes);
    }

    private <T> T ask(String operation, Class<T> type) throws IOException {
        try (InputStream answer = requests().ask(operation, InputStream::nullInputStream)) {
            return Json.read(new String(answer.readAllBytes(), UTF_8), type);
        }
    }

    /** The running peer's queue. */
    public QueueRequests queue() throws IOException {
        return new QueueRequests(requests(), WHO);
    }

    /** Asks the running peer as its operator. */
    public UserRequests requests() throws IOException {
        if (!FolderLock.isHeld(folder.root())) {
            throw new FavorException(
                    "the peer is not running, and only it knows the queue. Start it with `favor peer`.");
        }
        return new UserRequests(
                Credentials.load(folder.credentialsFile()), folder.settings().local());
    }

    /** Each user's decayed core-seconds, as the peer last saved them. {@link #askPeer} has it save them. */
    public Map<String, Double> recentUse() throws IOException {
        var use = new RecentUse();
        use.setHalfLife(folder.settings().times().halfLifeMillis());
        memberDatabase.change(tables -> tables.queue().restore(use, 0));
        return use.all(0);
    }

    public WorkerDirectory workerDirectory() throws IOException {
        List<LabStatus.Worker> connected = askPeer().map(LabStatus::workers).orElse(List.of());
        return memberDatabase.with(tables -> WorkerDirectory.of(lab.name(), connected, tables));
    }

    @Override
    public void close() {
        memberDatabase.close();
    }
}
