package org.favorgrid.transport.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.junit.jupiter.api.Test;

class CodecTest {
    public sealed interface Shape {}

    public enum Colour {
        RED,
        GREEN
    }

    public record Leaf(String text, long number, Colour colour, Bytes bytes) implements Shape {}

    public record Branch(List<Shape> children) implements Shape {}

    public record Table(Map<String, Double> cells, Set<Integer> marks, Optional<Boolean> flag) implements Shape {}

    public record Text(String text) {}

    private static final Codec CODEC = new Codec(List.of(Shape.class, Text.class));
    private static final JobId JOB = new JobId(new LabId("ab".repeat(16)), "ana", "cd".repeat(16));
    private static final Message FINISHED = new Message.FromWorker(
            JOB,
            new WorkerId(JOB.lab(), "oak"),
            new WorkerReport.Finished(AttemptResult.workerFault(new AttemptId(1, -2, 3), 0, "disk full"), 4));

    @Provide
    Arbitrary<Shape> shapes() {
        Arbitrary<String> anyChars = Arbitraries.oneOf(
                        Arbitraries.integers().between(0, 0xffff),
                        Arbitraries.integers().between(0, 127),
                        Arbitraries.integers().between(0xd800, 0xdfff))
                .list()
                .ofMaxSize(40)
                .map(codes -> codes.stream()
                        .map(code -> String.valueOf((char) code.intValue()))
                        .collect(Collectors.joining()));
        Arbitrary<String> text =
                Arbitraries.oneOf(anyChars, Arbitraries.strings().ascii().ofMaxLength(70));
        Arbitrary<Shape> leaf = Combinators.combine(
                        text,
                        Arbitraries.longs(),
                        Arbitraries.of(Colour.class),
                        Arbitraries.bytes().array(byte[].class).map(Bytes::new))
                .as(Leaf::new);
        Arbitrary<Shape> table = Combinators.combine(
                        Arbitraries.maps(text, Arbitraries.doubles()).ofMaxSize(4),
                        Arbitraries.integers().set().ofMaxSize(4),
                        Arbitraries.of(true, false).optional())
                .as(Table::new);
        return Arbitraries.recursive(
                () -> Arbitraries.oneOf(leaf, table),
                inner -> inner.list().ofMaxSize(3).map(Branch::new),
                0,
                3);
    }

    @Property(seed = "1", tries = 500, edgeCases = EdgeCasesMode.NONE)
    void anyValueComesBackEqual(@ForAll("shapes") Shape shape) throws IOException {
        assertThat(CODEC.decode(Shape.class, CODEC.encode(Shape.class, shape))).isEqualTo(shape);
    }

    @Property(seed = "2", tries = 2000, edgeCases = EdgeCasesMode.NONE)
    void aDamagedMessageIsRejectedOrElseValid(@ForAll int position, @ForAll byte value) throws IOException {
        byte[] bytes = Codec.WIRE.encode(Message.class, FINISHED);
        bytes[Math.floorMod(position, bytes.length)] = value;
        Message read;
        try {
            read = Codec.WIRE.decode(Message.class, bytes);
        } catch (MalformedMessageException expected) {
            return;
        }
        assertThat(Codec.WIRE.decode(Message.class, Codec.WIRE.encode(Message.class, read)))
                .isEqualTo(read);
    }

    @Test
    void rejectsMissingAndTrailingBytes() throws IOException {
        byte[] bytes = Codec.WIRE.encode(Message.class, FINISHED);
        assertThat(Codec.WIRE.decode(Message.class, bytes)).isEqualTo(FINISHED);
        IntStream.rangeClosed(0, bytes.length + 1)
                .filter(length -> length != bytes.length)
                .forEach(length -> assertThatThrownBy(
                                () -> Codec.WIRE.decode(Message.class, Arrays.copyOf(bytes, length)))
                        .isInstanceOf(MalformedMessageException.class));
    }

    @Test
    void rejectsNullsAndValuesOfAnotherType() {
        byte[] nullString = {(byte) 0x80};
        byte[] frame = Codec.WIRE.encode(LinkFrame.class, new LinkFrame.Heartbeat());

        assertThatThrownBy(() -> CODEC.decode(Text.class, nullString)).hasMessageContaining("null");
        assertThatThrownBy(() -> Codec.WIRE.decode(Message.class, frame)).hasMessageContaining("not a kind of Message");
    }

    @Test
    void rejectsImpossibleLengthsBeforeAllocating() {
        byte[] huge = {-1, -1, -1, -1, 7};
        for (Class<?> type : List.of(Text.class, Bytes.class, Branch.class)) {
            assertThatThrownBy(() -> CODEC.decode(type, huge)).isInstanceOf(MalformedMessageException.class);
        }
    }

    @Test
    void rejectsDeepNesting() {
        byte[] level = Arrays.copyOf(CODEC.encode(Shape.class, new Branch(List.of(new Branch(List.of())))), 5);
        byte[] nested = new byte[200_000];
        for (int i = 0; i < nested.length; i++) {
            nested[i] = level[i % level.length];
        }
        assertThatThrownBy(() -> CODEC.decode(Shape.class, nested)).hasMessageContaining("depth");
    }
}
