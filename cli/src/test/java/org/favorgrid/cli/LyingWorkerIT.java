package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemberConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker of another lab that asks for, and returns, whatever it likes. */
class LyingWorkerIT {
    private static final String SECRET = "secret".repeat(50_000);

    @RegisterExtension
    final Rig rig = new Rig();

    /** It has one slot, and leaves each attempt to the test. */
    private static final class Liar implements LinkHandler {
        final BlockingQueue<Message.ToWorker> runs = new LinkedBlockingQueue<>();
        final BlockingQueue<FolderQuery.Answer> answers = new LinkedBlockingQueue<>();
        final WorkerId site;
        volatile Link link;
        long lastId;

        Liar(WorkerId site) {
            this.site = site;
        }

        @Override
        public void opened(Link opened) {
            link = opened;
            link.send(List.of(new Message.Hello(
                    WorkerCapacity.of(1),
                    true,
                    Long.MAX_VALUE,
                    new Message.Condition(WorkerAvailability.OPEN, List.of()),
                    List.of(),
                    List.of(),
                    List.of())));
        }

        @Override
        public void received(Link from, List<Message> messages) {
            for (Message message : messages) {
                if (message instanceof Message.CatchUp request) {
                    report(request.job(), new WorkerReport.CaughtUp());
                } else if (message instanceof Message.ToWorker order
                        && order.order() instanceof BrokerInstruction.Run) {
                    runs.add(order);
                } else if (message instanceof Message.ToWorker order
                        && order.order() instanceof BrokerInstruction.Reply reply) {
                    answers.add(reply.answer());
                }
            }
        }

        @Override
        public void closed(Link closed, String reason) {}

        @Override
        public InputStream serve(Link from, BlobRequest request) {
            return InputStream.nullInputStream();
        }

        void report(JobId job, WorkerReport report) {
            link.send(List.of(new Message.FromWorker(job, site, report)));
        }

        FolderQuery.Answer ask(JobId job, FolderQuery query) throws InterruptedException {
            report(job, new WorkerReport.Ask(++lastId, query));
            return answers.poll(2, TimeUnit.MINUTES);
        }

        void finish(Message.ToWorker order, ManifestEntry... outputs) {
            AttemptId id = ((BrokerInstruction.Run) order.order()).attempt().id();
            report(order.job(), new WorkerReport.Started(id, 0));
            report(
                    order.job(),
                    new WorkerReport.Finished(
                            new AttemptResult(
                                    id,
                                    AttemptOutcome.SUCCEEDED,
                                    0,
                                    "",
                                    1,
                                    0,
                                    Blob.EMPTY,
                                    Blob.EMPTY,
                                    new Manifest(List.of(outputs), List.of()),
                                    List.of(new Bytes(PLANTED))),
                            ++lastId));
        }
    }

    private static final byte[] PLANTED = "planted".getBytes(UTF_8);

    @Test
    void itCanNeitherReadNorListNorChangeWhatWasNotNamed() throws Exception {
        Lab alpha = rig.lab("alpha");
        Lab beta = alpha.inviteLab("beta");
        Machine user = beta.operator;
        user.write("named", "for anyone");
        user.write("private/large", SECRET);
        user.write("private/small", "secret");
        user.write("run.sh", "wc -c private/*");
        user.bash("mkdir .git; ln -s private/large pointer; ln -s .git hooks").succeeds();
        // Now the job's own peer has the large one in its cache.
        Lab.Host own = beta.worker("ours", 1);
        user.run("sh run.sh", "--home-only").succeeds();
        own.process.kill();
        Map<String, String> before = user.tree();

        MemberConnection member = rig.closeLater(alpha.enrolWorker("liar"));
        var liar = new Liar(new WorkerId(member.credentials().identity().lab(), "liar"));
        member.stayConnected(liar, failure -> {});
        Blob planted = Blob.of(PLANTED);
        List<ManifestEntry> forgeries = List.of(
                ManifestEntry.file("private/small", planted, 0644, 1),
                ManifestEntry.appended("private/small", planted, 0644),
                ManifestEntry.deleted("private/large"),
                ManifestEntry.file("pointer", planted, 0644, 1),
                ManifestEntry.file(".bashrc", planted, 0644, 1),
                ManifestEntry.file("hooks/pre-commit", planted, 0755, 1),
                ManifestEntry.link("exit", "/etc/passwd"),
                ManifestEntry.file("run.sh", planted, 0644, 1));
        Running run = user.run("sh run.sh named\n".repeat(forgeries.size()), "--replicas", "1", "--keep-going");

        Message.ToWorker first = liar.runs.poll(2, TimeUnit.MINUTES);
        JobId job = first.job();
        assertThat(((BrokerInstruction.Run) first.order()).attempt().inputs().entries())
                .extracting(ManifestEntry::path)
                .containsExactly("named", "run.sh");
        assertThat(liar.ask(job, new FolderQuery.Names("", "", 1000)).files())
                .allMatch(file -> file.equals(FileInfo.nameOnly(file.path(), file.kind())))
                .extracting(FileInfo::path)
                .contains("private", "pointer");
        FileInfo small = FileState.of(user.file("private/small"))
                .toInfo("private/small", user.file("private/small"))
                .orElseThrow()
                .withDigest(Blob.of("secret".getBytes(UTF_8)).digest());
        for (FolderQuery query : List.of(
                new FolderQuery.Names("private", "", 1000),
                new FolderQuery.Names("absent", "", 1000),
                new FolderQuery.Find("pointer"),
                new FolderQuery.Find("private/small"),
                new FolderQuery.Digests(List.of("private/small")),
                new FolderQuery.Contents(List.of(small)))) {
            FolderQuery.Answer answer = liar.ask(job, query);
            assertThat(answer.files()).as("%s", query).isEmpty();
            assertThat(answer.contents()).as("%s", query).isEmpty();
        }
        assertThat(Blobs.read(
                        blob -> liar.link.open(BlobRequest.input(job, blob)), Blob.of("for anyone".getBytes(UTF_8))))
                .isNotEmpty();
        assertThatIOException()
                .isThrownBy(() -> Blobs.read(
                        blob -> liar.link.open(BlobRequest.input(job, blob)), Blob.of(SECRET.getBytes(UTF_8))));

        liar.finish(first, forgeries.get(0));
        for (ManifestEntry forgery : forgeries.subList(1, forgeries.size())) {
            liar.finish(liar.runs.poll(2, TimeUnit.MINUTES), forgery);
        }

        assertThat(run.exits(1).err()).contains("0 of 8 tasks succeeded");
        Map<String, String> after = user.tree();
        Stream.of(before, after).forEach(tree -> tree.remove("tasks.txt"));
        assertThat(after).isEqualTo(before);
    }
}
