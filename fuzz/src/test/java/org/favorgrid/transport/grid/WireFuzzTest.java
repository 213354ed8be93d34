package org.favorgrid.transport.grid;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LoadSignatures;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.WindowsCommand;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.protocol.WorkerSummary;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.FileUsageCodec;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.LinkFrame;
import org.favorgrid.transport.codec.MalformedMessageException;
import org.jgroups.BytesMessage;
import org.junit.jupiter.params.provider.MethodSource;

/** Bytes from a link or from JGroups. The seeds are encoded for each run, since the encoding changes with the records. */
class WireFuzzTest {
    private static final Address PEER = new Address("peer.example.org", 7400);
    private static final LabAuthority LAB = LabAuthority.found("alpha");
    private static final JobId JOB = new JobId(LAB.lab().id(), "ana", "cd".repeat(16));
    private static final WorkerId SITE = new WorkerId(JOB.lab(), "oak");
    private static final ContactVersion VERSION = new ContactVersion(1, 2);
    private static final WorkerSummary WORKERS =
            new WorkerSummary(4, 1 << 30, 1, Map.of("arch", new WorkerSummary.Range(0, 8, Set.of(7), false)));
    private static final SignedContact CONTACT =
            VerifiedContact.sign(LAB, VERSION, LabContact.at(PEER), WORKERS).signed();
    private static final Gossip GOSSIP = new Gossip(
            Gossip.Use.NEIGHBOUR,
            true,
            Bytes.NONE,
            List.of(new Gossip.Notice(JOB.lab(), VERSION)),
            List.of(JOB.lab()),
            List.of(CONTACT),
            List.of(new Gossip.AgedReport(LoadSignatures.sign(LAB, VERSION, LabLoad.NONE), 3)));

    static Stream<byte[]> messages() {
        var id = new AttemptId(1, -2, 3);
        var lease = new Lease(SITE, 0, 1, 2);
        var bytes = new Bytes(new byte[] {1});
        Blob blob = Blob.of(bytes.array());
        var files = new Manifest(
                List.of(ManifestEntry.file("a", blob, 0644, 7), ManifestEntry.link("b", "a")), List.of(blob));
        var shape = new ResourceRequest(2, 1 << 20, 1, Map.of("matlab", 1));
        var condition = new Message.Condition(WorkerAvailability.OPEN, List.of(WorkerAttribute.of("os", "linux")));
        var exclusion = new ExclusionReason(ExclusionReason.Cause.MEMORY, "", "", 1, 2, 3);
        return Stream.concat(
                Stream.of(
                                new Message.Demand(JOB, 1, 2, true, new AvoidList(Set.of(SITE), Set.of(JOB.lab())), 3),
                                new Message.Introduction(
                                        JOB,
                                        new TaskNeeds(
                                                shape,
                                                1,
                                                2,
                                                List.of(new TaskNeeds.Requirement("os == \"linux\"", "")),
                                                "mips"),
                                        List.of(blob)),
                                new Message.Supply(
                                        JOB,
                                        JOB.lab(),
                                        "alpha",
                                        "",
                                        1,
                                        List.of("oak"),
                                        List.of("pine"),
                                        List.of(blob),
                                        List.of(exclusion),
                                        1),
                                new Message.Granted(JOB, lease, shape, true, 1, List.of(blob)),
                                new Message.Hello(
                                        WorkerCapacity.of(2),
                                        true,
                                        1,
                                        condition,
                                        List.of(new Message.Hello.Occupied(0, JOB, shape)),
                                        List.of(JOB),
                                        List.of(new CachedBlob(JOB.owner(), blob))),
                                new Message.ToWorker(
                                        JOB,
                                        SITE,
                                        new BrokerInstruction.Configure(
                                                lease,
                                                new TaskSettings(
                                                        "job",
                                                        FolderAccess.whole("/job"),
                                                        List.of("A=b"),
                                                        1,
                                                        0022,
                                                        85,
                                                        List.of("a > 1"),
                                                        ""))),
                                new Message.ToWorker(
                                        JOB,
                                        SITE,
                                        new BrokerInstruction.Run(
                                                lease,
                                                new Attempt(
                                                        id,
                                                        1,
                                                        false,
                                                        "true",
                                                        Optional.of(WindowsCommand.of("a.exe")),
                                                        files,
                                                        List.of(blob),
                                                        OutputSelection.ALL,
                                                        Checkpoint.NONE,
                                                        new Attempt.FolderState(1, false, OutsidePaths.NONE),
                                                        List.of(bytes)))),
                                new Message.FromWorker(
                                        JOB,
                                        SITE,
                                        new WorkerReport.Ask(
                                                1,
                                                new FolderQuery.Contents(List.of(
                                                        FileInfo.of(ManifestEntry.file("a", Blob.EMPTY, 0644, 1)))))),
                                new Message.ToWorker(
                                        JOB,
                                        SITE,
                                        new BrokerInstruction.Reply(
                                                1,
                                                FolderQuery.Answer.of(
                                                        List.of(FileInfo.nameOnly("a", FileInfo.Kind.FILE)), true))),
                                new Message.FromWorker(JOB, SITE, new WorkerReport.Printed(id, false, 0, bytes)),
                                new Message.FromWorker(
                                        JOB,
                                        SITE,
                                        new WorkerReport.Finished(AttemptResult.workerFault(id, 0, "disk full"), 4)))
                        .map(message -> Codec.WIRE.encode(Message.class, message)),
                Stream.of(
                        Codec.WIRE.encode(LinkFrame.class, new LinkFrame.Batch(List.of(bytes))),
                        Codec.WIRE.encode(
                                LinkFrame.class, new LinkFrame.Want(1, BlobRequest.output(JOB, blob, SITE, id))),
                        Codec.WIRE.encode(Gossip.class, GOSSIP)));
    }

    @MethodSource("messages")
    @FuzzTest
    void message(byte[] input) throws MalformedMessageException {
        isRefusedOrTravelsOn(Message.class, input);
        isRefusedOrTravelsOn(LinkFrame.class, input);
        isRefusedOrTravelsOn(Gossip.class, input);
    }

    static Stream<byte[]> usages() {
        return Stream.of(1, 100)
                .map(size -> FileUsageCodec.encode(new FileUsage(
                                Collections.nCopies(size, new FileUse("a", FileUse.Kind.OPENED, 1)), true, true))
                        .array());
    }

    @MethodSource("usages")
    @FuzzTest
    void usage(byte[] input) {
        try {
            FileUsageCodec.decode(new Bytes(input));
        } catch (IOException refusal) {
            assertThat(refusal).hasMessageContaining("cannot be read");
        }
    }

    static Stream<byte[]> contacts() {
        return Stream.of(CONTACT.bytes().array());
    }

    /** Only the signed bytes themselves may pass. */
    @MethodSource("contacts")
    @FuzzTest
    void contact(byte[] input) {
        try {
            VerifiedContact.verify(new SignedContact(new Bytes(input)), JOB.lab());
            assertThat(input).isEqualTo(CONTACT.bytes().array());
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
        }
    }

    static Stream<byte[]> frames() {
        List<byte[]> frames = new ArrayList<>();
        new LinkTransport((to, frame) -> frames.add(frame)).down(new BytesMessage(null, new byte[] {1, 2, 3}));
        return frames.stream();
    }

    @MethodSource("frames")
    @FuzzTest
    void frame(byte[] input) {
        var transport = new LinkTransport((to, frame) -> {});
        transport.setUpProtocol(new org.jgroups.stack.Protocol() {
            @Override
            public Object up(org.jgroups.Message message) {
                return assertThat(message.getLength()).isLessThan(input.length);
            }
        });
        try {
            transport.receive(new org.jgroups.util.UUID(1, 2), input);
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).hasMessageContaining("not a plain message");
        }
    }

    /** A peer passes on what it has decoded, so the next hop must read the same. */
    private static <T> void isRefusedOrTravelsOn(Class<T> type, byte[] input) throws MalformedMessageException {
        T value;
        try {
            value = Codec.WIRE.decode(type, input);
        } catch (MalformedMessageException refusal) {
            return;
        }
        assertThat(Codec.WIRE.decode(type, Codec.WIRE.encode(type, value))).isEqualTo(value);
    }
}
