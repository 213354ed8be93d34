package org.favorgrid.transport.grid;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.protocol.Activity;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Attribute;
import org.favorgrid.protocol.Availability;
import org.favorgrid.protocol.Barred;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Cached;
import org.favorgrid.protocol.Capacity;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.Exclusion;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Needs;
import org.favorgrid.protocol.Order;
import org.favorgrid.protocol.Outputs;
import org.favorgrid.protocol.Presence;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.Setting;
import org.favorgrid.protocol.Shape;
import org.favorgrid.protocol.Site;
import org.favorgrid.store.FileUsages;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.Frame;
import org.favorgrid.transport.codec.MalformedException;
import org.favorgrid.transport.keys.Authority;
import org.favorgrid.transport.keys.Certificates;
import org.favorgrid.transport.keys.MemberChain;
import org.favorgrid.transport.keys.Membership;
import org.junit.jupiter.params.provider.MethodSource;

/** Bytes from a link or from JGroups. The seeds are encoded for each run, since the encoding changes with the records. */
class WireFuzzTest {
    private static final Address PEER = new Address("peer.example.org", 7400);
    private static final Authority LAB = Authority.found("alpha");
    private static final JobId JOB = new JobId(LAB.lab().id(), "ana", "cd".repeat(16));
    private static final Site SITE = new Site(JOB.lab(), "oak");
    private static final Presence PRESENCE =
            new Presence(PEER, 1, 2, new Activity(1, 2, 1, List.of(new Activity.Loan(JOB.lab(), 1))));

    static Stream<byte[]> messages() {
        var id = new AttemptId(1, -2, 3);
        var lease = new Lease(SITE, 0, 1, 2);
        var bytes = new Bytes(new byte[] {1});
        Blob blob = Blob.of(bytes.array());
        var files = new Manifest(List.of(Entry.file("a", blob, 0644, 7), Entry.link("b", "a")), List.of(blob));
        var shape = new Shape(2, 1 << 20, 1, Map.of("matlab", 1));
        var condition = new Message.Condition(Availability.OPEN, List.of(Attribute.of("os", "linux")));
        var exclusion = new Exclusion(Exclusion.Cause.MEMORY, "", "", 1, 2, 3);
        return Stream.concat(
                Stream.of(
                                new Message.Demand(JOB, 1, 2, true, new Barred(Set.of(SITE), Set.of(JOB.lab())), 3),
                                new Message.Introduction(
                                        JOB,
                                        new Needs(
                                                shape,
                                                1,
                                                2,
                                                List.of(new Needs.Requirement("os == \"linux\"", "")),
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
                                        List.of(exclusion)),
                                new Message.Granted(JOB, lease, shape, true, 1, List.of(blob)),
                                new Message.Hello(
                                        Capacity.of(2),
                                        true,
                                        1,
                                        condition,
                                        List.of(new Message.Hello.Occupied(0, JOB, shape)),
                                        List.of(JOB),
                                        List.of(new Cached(JOB.owner(), blob))),
                                new Message.ToWorker(
                                        JOB,
                                        SITE,
                                        new Order.Configure(
                                                lease,
                                                new Setting(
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
                                        new Order.Run(
                                                lease,
                                                new Attempt(
                                                        id,
                                                        1,
                                                        false,
                                                        "true",
                                                        files,
                                                        List.of(blob),
                                                        Outputs.ALL,
                                                        Checkpoint.NONE,
                                                        new Attempt.FolderState(1, false),
                                                        List.of(bytes)))),
                                new Message.FromWorker(
                                        JOB,
                                        SITE,
                                        new Report.Ask(
                                                1,
                                                new FolderQuery.Contents(
                                                        List.of(FileInfo.of(Entry.file("a", Blob.EMPTY, 0644, 1)))))),
                                new Message.ToWorker(
                                        JOB,
                                        SITE,
                                        new Order.Reply(
                                                1,
                                                FolderQuery.Answer.of(
                                                        List.of(FileInfo.nameOnly("a", FileInfo.Kind.FILE)), true))),
                                new Message.FromWorker(JOB, SITE, new Report.Printed(id, false, 0, bytes)),
                                new Message.FromWorker(
                                        JOB, SITE, new Report.Finished(Result.workerFault(id, 0, "disk full"), 4)))
                        .map(message -> Codec.WIRE.encode(Message.class, message)),
                Stream.of(
                        Codec.WIRE.encode(Frame.class, new Frame.Batch(List.of(bytes))),
                        Codec.WIRE.encode(Frame.class, new Frame.Want(1, BlobRequest.output(JOB, blob, SITE, id))),
                        Codec.WIRE.encode(Presence.class, PRESENCE)));
    }

    @MethodSource("messages")
    @FuzzTest
    void message(byte[] input) throws MalformedException {
        isRefusedOrTravelsOn(Message.class, input);
        isRefusedOrTravelsOn(Frame.class, input);
        isRefusedOrTravelsOn(Presence.class, input);
    }

    static Stream<byte[]> usages() {
        return Stream.of(1, 100)
                .map(size -> FileUsages.encode(new FileUsage(
                                Collections.nCopies(size, new FileUse("a", FileUse.Kind.OPENED, 1)), true, true))
                        .array());
    }

    @MethodSource("usages")
    @FuzzTest
    void usage(byte[] input) {
        try {
            FileUsages.decode(new Bytes(input));
        } catch (IOException refusal) {
            assertThat(refusal).hasMessageContaining("cannot be read");
        }
    }

    static Stream<byte[]> envelopes() {
        return Stream.of(Envelope.seal(
                        LAB.issue(Role.PEER, "alpha", PEER),
                        "source",
                        Protocol.NUMBER,
                        1,
                        2,
                        Codec.WIRE.encode(Presence.class, PRESENCE))
                .encode());
    }

    /** The steps of {@link Roster#receive}, with the exceptions for which it drops an envelope. */
    @MethodSource("envelopes")
    @FuzzTest
    void envelope(byte[] input) {
        try {
            Envelope envelope = Envelope.parse(ByteBuffer.wrap(input));
            assertThat(envelope.encode()).isEqualTo(input);
            MemberChain member = new Membership(LAB.lab())
                    .verify(Certificates.parse(envelope.chain().array()));
            assertThat(envelope.isSignedBy(member.key(), "another source")).isFalse();
        } catch (CertificateException | IllegalArgumentException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
        }
    }

    /** A peer passes on what it has decoded, so the next hop must read the same. */
    private static <T> void isRefusedOrTravelsOn(Class<T> type, byte[] input) throws MalformedException {
        T value;
        try {
            value = Codec.WIRE.decode(type, input);
        } catch (MalformedException refusal) {
            return;
        }
        assertThat(Codec.WIRE.decode(type, Codec.WIRE.encode(type, value))).isEqualTo(value);
    }
}
