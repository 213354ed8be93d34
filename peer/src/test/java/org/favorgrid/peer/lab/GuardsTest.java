package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Message.Demand;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Enrolment;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemberConnection;
import org.favorgrid.transport.link.RefusedException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real lab on loopback, against faulty members of our own making. */
class GuardsTest {
    /** A member that says whatever a test tells it to. */
    private static final class Puppet implements LinkHandler {
        final List<Message> heard = new CopyOnWriteArrayList<>();
        final CompletableFuture<String> closed = new CompletableFuture<>();
        Link link;

        void say(Message... messages) {
            link.send(List.of(messages));
        }

        <T extends Message> T awaits(Class<T> kind) {
            return await().until(
                            () -> heard.stream()
                                    .filter(kind::isInstance)
                                    .map(kind::cast)
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow();
        }

        String isThrownOut() {
            return closed.orTimeout(10, TimeUnit.SECONDS).join();
        }

        byte[] fetch(JobId job) throws IOException {
            try (InputStream in = link.open(BlobRequest.input(job, Blob.of(SECRET)))) {
                return in.readAllBytes();
            }
        }

        @Override
        public void opened(Link opened) {
            link = opened;
        }

        @Override
        public void received(Link from, List<Message> messages) {
            heard.addAll(messages);
        }

        @Override
        public void closed(Link from, String reason) {
            closed.complete(reason);
        }

        @Override
        public InputStream serve(Link from, BlobRequest request) throws IOException {
            if (!request.job().user().equals("ana")) {
                throw new IOException("only Ana has it");
            }
            return new ByteArrayInputStream(SECRET);
        }
    }

    private static final byte[] SECRET = "Ana's data".getBytes(UTF_8);
    private static final Message.Hello HELLO = new Message.Hello(
            WorkerCapacity.of(1),
            true,
            Long.MAX_VALUE,
            new Message.Condition(WorkerAvailability.OPEN, List.of()),
            List.of(),
            List.of(),
            List.of());
    private static final AtomicInteger PORTS =
            new AtomicInteger(16_000 + (int) (ProcessHandle.current().pid() % 10) * 100);

    @TempDir
    Path root;

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private Address address;
    private LabId lab;
    private MemberDatabase memberDatabase;
    private Credentials operator;

    @BeforeEach
    void foundALab() throws IOException {
        address = new Address("127.0.0.1", PORTS.getAndAdd(2));
        var folder = new LabFolder(root.resolve("alpha"));
        LabChain chain = folder.create(
                        "alpha",
                        address,
                        address,
                        Optional.empty(),
                        Optional.empty(),
                        "operator",
                        root.resolve("operator.key"))
                .lab();
        lab = chain.id();
        memberDatabase = folder.memberDatabase(chain);
        open.push(memberDatabase);
        open.push(LabPeer.start(folder));
        operator = Credentials.load(folder.credentialsFile());
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    private Invitation invite(Role role, String name, int uses, Duration life) {
        Invitation invitation = Invitation.create(role, address, lab);
        memberDatabase.change(tables ->
                tables.invitations().add(invitation, name, uses, Instant.now().plus(life)));
        return invitation;
    }

    private Credentials join(Invitation invitation, String file) {
        return Enrolment.joinAsMember(invitation, root.resolve(file + ".key"));
    }

    private Credentials member(Role role, String name) {
        return join(invite(role, name, 1, Duration.ofHours(1)), name);
    }

    private Credentials otherLab(String name) {
        var elsewhere = new Address("127.0.0.1", PORTS.getAndAdd(2));
        LabAuthority authority = Enrolment.joinAsLab(
                        invite(Role.PEER, name, 1, Duration.ofHours(1)), name, elsewhere, root.resolve(name + ".key"))
                .authority();
        return authority.issue(Role.PEER, name, elsewhere);
    }

    private Puppet connect(Credentials credentials) throws IOException {
        var puppet = new Puppet();
        Link link = Dialer.dial(credentials, address, lab, puppet);
        open.push(() -> link.close("the test is over"));
        return puppet;
    }

    private LabStatus status() throws IOException {
        Puppet asker = connect(operator);
        asker.say(new Message.AskStatus());
        return asker.awaits(Message.Status.class).status();
    }

    private static JobId job(LabId lab, String user, int number) {
        return new JobId(lab, user, "%032x".formatted(number));
    }

    private static Demand demand(JobId job) {
        return Demand.of(job, 1, false);
    }

    @Test
    void aUsedExpiredOrWithdrawnInvitationSaysSo() {
        Invitation used = invite(Role.USER, "ana", 1, Duration.ofHours(1));
        join(used, "ana");
        Invitation withdrawn = invite(Role.USER, "bo", 1, Duration.ofHours(1));
        memberDatabase.change(tables -> tables.invitations().withdraw(withdrawn.id()));

        assertThatThrownBy(() -> join(used, "eve")).hasMessageContaining("has been used");
        assertThatThrownBy(() -> join(withdrawn, "eve")).hasMessageContaining("was withdrawn");
        assertThatThrownBy(() -> join(invite(Role.USER, "cy", 1, Duration.ofSeconds(-1)), "eve"))
                .hasMessageContaining("has expired");
    }

    @Test
    void anInvitationWithSeveralUsesGivesEachMemberItsOwnName() {
        Invitation invitation = invite(Role.WORKER, "desk", 3, Duration.ofHours(1));

        assertThat(Stream.of("a", "b", "a", "c")
                        .map(file -> join(invitation, file).identity().name()))
                .containsExactly("desk", "desk-2", "desk", "desk-3");
        assertThatThrownBy(() -> join(invitation, "d")).hasMessageContaining("has been used");
    }

    @Test
    void aWorkerMayChooseItsNameOnlyWithAnInvitationForManyAndKeepsIt() {
        Invitation many = invite(Role.WORKER, "desks", 3, Duration.ofHours(1));
        Invitation next = invite(Role.WORKER, "more", 3, Duration.ofHours(1));
        Invitation one = invite(Role.WORKER, "w1", 1, Duration.ofHours(1));

        assertThat(Stream.of(Map.entry(many, "a"), Map.entry(many, "b"), Map.entry(next, "b"), Map.entry(one, "c"))
                        .map(use -> Enrolment.joinAsMember(use.getKey(), root.resolve(use.getValue()), "pc7")
                                .identity()
                                .name()))
                .containsExactly("pc7", "pc7-2", "pc7-2", "w1");
    }

    @Test
    void aWorkersKeyCannotActAsAPeersOrAUsers() throws IOException {
        Credentials worker = member(Role.WORKER, "w1");
        WorkerId itself = new WorkerId(lab, "w1");
        for (Message posing : List.of(
                new Message.AskStatus(),
                demand(job(lab, "w1", 1)),
                new Message.Granted(
                        job(lab, "ana", 1), new Lease(itself, 0, 1, 1), ResourceRequest.PLAIN, true, 0, List.of()))) {
            Puppet puppet = connect(worker);

            puppet.say(HELLO, posing);

            assertThat(puppet.isThrownOut()).contains("w1 may not send this");
            assertThat(puppet.heard).noneMatch(Message.Status.class::isInstance);
        }
    }

    @Test
    void nobodySpeaksInAnothersName() throws IOException {
        JobId anas = job(lab, "ana", 1);
        Puppet ana = connect(member(Role.USER, "ana"));
        ana.say(demand(anas));
        Puppet worker = connect(member(Role.WORKER, "w1"));
        worker.say(HELLO);
        worker.awaits(Message.Granted.class);
        Credentials eve = member(Role.USER, "eve");
        Credentials beta = otherLab("beta");
        var forged = new Message.FromWorker(anas, new WorkerId(lab, "w1"), new WorkerReport.CaughtUp());
        Puppet otherWorker = connect(member(Role.WORKER, "w2"));

        otherWorker.say(HELLO, forged);
        assertThat(otherWorker.isThrownOut()).contains("may not send");
        for (Credentials faulty : List.of(eve, beta)) {
            for (Message message : List.of(
                    new Message.Ended(anas),
                    demand(anas),
                    forged,
                    new Message.WorkerLost(anas, new WorkerId(lab, "w1"), Message.WorkerLost.Cause.UNKNOWN))) {
                Puppet puppet = connect(faulty);
                puppet.say(message);
                assertThat(puppet.isThrownOut()).contains("may not send");
            }
        }

        assertThat(status().workers().get(0).state()).isEqualTo("busy");
        assertThat(ana.heard).doesNotContain(forged).noneMatch(Message.WorkerLost.class::isInstance);
    }

    @Test
    void knowingADigestGivesNoRightToABlobEvenOnceItIsCached() throws IOException {
        JobId anas = job(lab, "ana", 1);
        Puppet worker = connect(member(Role.WORKER, "w1"));
        worker.say(HELLO);
        connect(member(Role.USER, "ana")).say(Demand.of(anas, 1, true));
        worker.awaits(Message.Granted.class);
        assertThat(worker.fetch(anas)).isEqualTo(SECRET);
        Puppet eve = connect(member(Role.USER, "eve"));
        Puppet evesWorker = connect(member(Role.WORKER, "w2"));
        evesWorker.say(HELLO);
        eve.say(demand(job(lab, "eve", 2)));
        evesWorker.awaits(Message.Granted.class);
        Puppet beta = connect(otherLab("beta"));

        for (Puppet asker : List.of(eve, evesWorker, beta)) {
            assertThatThrownBy(() -> asker.fetch(anas)).hasMessageContaining("not yours");
        }
        assertThatThrownBy(() -> evesWorker.fetch(job(lab, "eve", 2))).hasMessageContaining("only Ana has it");
    }

    @Test
    void aFloodOfDemandsGainsALabNothingAndTheOwnerStillComesFirst() throws IOException {
        connect(member(Role.WORKER, "w1")).say(HELLO);
        Credentials key = otherLab("beta");
        Puppet beta = connect(key);

        beta.say(IntStream.range(0, 20_000)
                .mapToObj(n -> demand(job(key.identity().lab(), "u" + n, n)))
                .toArray(Message[]::new));
        Puppet ana = connect(member(Role.USER, "ana"));
        ana.say(demand(job(lab, "ana", 1)));

        ana.awaits(Message.Granted.class);
        await().until(() -> beta.heard.stream()
                        .filter(Message.Supply.class::isInstance)
                        .map(supply -> ((Message.Supply) supply).job())
                        .distinct()
                        .count()
                == 20_000);
        assertThat(beta.heard.stream()
                        .filter(message -> message instanceof Message.Supply supply && supply.slots() > 0)
                        .map(supply -> ((Message.Supply) supply).job())
                        .distinct())
                .hasSize(PeerCore.MAX_JOBS_OF_A_LAB);
    }

    @Test
    void aUserIsToldOfTheLimitOnJobs() throws IOException {
        Puppet ana = connect(member(Role.USER, "ana"));

        ana.say(IntStream.rangeClosed(0, PeerCore.MAX_JOBS)
                .mapToObj(n -> demand(job(lab, "ana", n)))
                .toArray(Message[]::new));

        assertThat(ana.awaits(Message.Refused.class).reason()).contains("limit of 20000 jobs");
    }

    @Test
    void aBorrowerThatSitsOnASlotLosesItForAWhile() throws IOException {
        Puppet worker = connect(member(Role.WORKER, "w1"));
        worker.say(HELLO);
        Credentials key = otherLab("beta");
        Puppet beta = connect(key);
        beta.say(demand(job(key.identity().lab(), "u", 1)));
        Message.Granted grant = worker.awaits(Message.Granted.class);

        worker.say(new Message.Release(grant.job(), grant.lease()));

        beta.awaits(Message.Revoked.class);
        assertThat(status().workers().get(0).state()).isEqualTo("idle");
    }

    @Test
    void whoeverIsRemovedIsCutOffAtOnceAndCannotReturn() throws IOException {
        Invitation reusable = invite(Role.WORKER, "w1", 5, Duration.ofHours(1));
        List<Credentials> keys = List.of(join(reusable, "w1"), member(Role.USER, "ana"), otherLab("beta"));
        for (Credentials key : keys) {
            Puppet puppet = connect(key);

            memberDatabase.change(tables ->
                    tables.remove(key.identity().role(), key.identity().name()));
            status();

            assertThat(puppet.isThrownOut()).containsPattern("was removed|shut");
            assertThatThrownBy(() -> connect(key)).isInstanceOf(RefusedException.class);
        }
        assertThatThrownBy(() -> join(reusable, "w1")).hasMessageContaining("was withdrawn");
    }

    @Test
    void aCertificateThatExpiredOverTheSummerRenewsItself() throws IOException {
        Credentials old = LabAuthority.load(root.resolve("alpha/lab.key"))
                .issue(Role.USER, "ana", address, Instant.now().minus(Duration.ofDays(500)));
        memberDatabase.change(tables -> tables.members().add(old.keyFingerprint(), Role.USER, "ana", Instant.now()));
        Path file = root.resolve("ana.key");
        old.save(file);
        assertThatThrownBy(() -> connect(old)).hasMessageContaining("expired");
        var ana = new Puppet();

        new MemberConnection(file).dial(ana).send(List.of(demand(job(lab, "ana", 1))));

        ana.awaits(Message.Supply.class);
        assertThat(Credentials.load(file).dueForRenewal(Instant.now())).isFalse();
        ana.link.close("done");
    }
}
