package org.favorgrid.transport.codec;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Since;
import org.junit.jupiter.api.Test;

/** Two releases of one small schema read each other's bytes, and the real schema only grows. */
@SuppressWarnings("SameNameButDifferent") // The two releases declare the same types, which is the point.
class LaterReleasesTest {
    private static final Path SCHEMAS = Path.of("src/test/schemas");

    interface Earlier {
        sealed interface Order {}

        enum Urgency {
            LOW,
            HIGH
        }

        record Step(String command) {}

        record Run(List<Step> steps, Urgency urgency) implements Order {}

        record Stop() implements Order {}
    }

    interface Later {
        sealed interface Order {}

        enum Urgency {
            LOW,
            HIGH,
            NOW
        }

        record Step(
                String command,
                @Since(7) Optional<List<Step>> onFailure,
                @Since(8) Optional<Long> seed) {}

        record Pause(long millis) implements Order {}

        record Run(
                List<Step> steps, Urgency urgency, @Since(7) Optional<String> note) implements Order {}

        record Stop() implements Order {}
    }

    record Careless(@Since(7) Optional<String> note, int count) {}

    private static final Codec EARLIER = new Codec(List.of(Earlier.Order.class));
    private static final Codec LATER = new Codec(List.of(Later.Order.class));

    @Property(seed = "1", tries = 200)
    void eachReleaseReadsWhatItKnowsOfTheOthersRecords(
            @ForAll @Size(max = 5) List<String> commands, @ForAll String note, @ForAll long seed) throws IOException {
        List<Later.Step> bare = commands.stream()
                .map(command -> new Later.Step(command, Optional.empty(), Optional.empty()))
                .toList();
        var later = new Later.Run(
                commands.stream()
                        .map(command -> new Later.Step(command, Optional.of(bare), Optional.of(seed)))
                        .toList(),
                Later.Urgency.HIGH,
                Optional.of(note));
        var earlier = new Earlier.Run(commands.stream().map(Earlier.Step::new).toList(), Earlier.Urgency.HIGH);

        assertThat(LATER.decode(Later.Order.class, LATER.encode(Later.Order.class, later)))
                .isEqualTo(later);
        assertThat(asEarlier(later)).contains(earlier);
        assertThat(LATER.decode(Later.Order.class, EARLIER.encode(Earlier.Order.class, earlier)))
                .isEqualTo(new Later.Run(bare, Later.Urgency.HIGH, Optional.empty()));
    }

    @Test
    void aMessageOfAnUnknownKindIsSkippedAndTheOthersKeepTheirMeaning() throws IOException {
        assertThat(asEarlier(new Later.Pause(5))).isEmpty();
        assertThat(asEarlier(new Later.Run(List.of(), Later.Urgency.NOW, Optional.empty())))
                .isEmpty();
        assertThat(asEarlier(new Later.Stop())).contains(new Earlier.Stop());
    }

    @Test
    void aCutMessageIsStillMalformed() {
        byte[] bytes = LATER.encode(Later.Order.class, new Later.Run(List.of(), Later.Urgency.LOW, Optional.of("ab")));

        assertThatThrownBy(() -> EARLIER.decodeIfKnown(Earlier.Order.class, Arrays.copyOf(bytes, bytes.length - 1)))
                .isInstanceOf(MalformedMessageException.class);
    }

    @Test
    void addedComponentsMustComeLast() {
        assertThatThrownBy(() -> new Codec(List.of(Careless.class))).hasMessageContaining("count");
    }

    /** If this fails, raise Protocol.NUMBER unless that version is unreleased, and copy the file that it names. */
    @Test
    void theNewestVersionsSchemaIsOnFile() throws IOException {
        Path actual = Files.createDirectories(Path.of("target")).resolve(Protocol.NUMBER + ".txt");
        Files.write(actual, Codec.WIRE.describe());

        assertThat(actual).hasSameTextualContentAs(SCHEMAS.resolve(actual.getFileName()));
    }

    @Test
    void everyVersionInTheRangeHasOnlyBeenAddedTo() throws IOException {
        for (int version = Protocol.VERSIONS.oldest(); version <= Protocol.NUMBER; version++) {
            assertThat(brokenTypes(Files.readAllLines(SCHEMAS.resolve(version + ".txt")), Codec.WIRE.describe()))
                    .isEmpty();
        }
    }

    @Test
    void anyChangeButAnAdditionIsFound() {
        List<String> earlier = List.of("record A: int x", "record B: int x", "enum C: P; Q", "sealed D: A; B");

        assertThat(brokenTypes(
                        earlier,
                        List.of(
                                "record A: int x; since int y",
                                "record B: int x",
                                "enum C: P; Q; R",
                                "sealed D: A; AA; B")))
                .isEmpty();
        assertThat(brokenTypes(earlier, List.of("record A: int x; int y", "enum C: Q; P", "sealed D: B")))
                .containsExactlyInAnyOrder("record A", "record B", "enum C", "sealed D");
    }

    private static Optional<Earlier.Order> asEarlier(Later.Order order) throws IOException {
        return EARLIER.decodeIfKnown(Earlier.Order.class, LATER.encode(Later.Order.class, order));
    }

    private static List<String> brokenTypes(List<String> earlier, List<String> later) {
        Map<String, List<String>> now = parts(later);
        return parts(earlier).entrySet().stream()
                .filter(type -> !now.containsKey(type.getKey())
                        || !grows(type.getKey(), type.getValue(), now.get(type.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static boolean grows(String type, List<String> before, List<String> after) {
        if (type.startsWith("sealed")) {
            return after.containsAll(before);
        }
        return after.stream().limit(before.size()).toList().equals(before)
                && after.stream()
                        .skip(before.size())
                        .allMatch(part -> type.startsWith("enum") || part.startsWith("since "));
    }

    private static Map<String, List<String>> parts(List<String> schema) {
        return schema.stream()
                .map(line -> List.of(line.split("[:;] ?")))
                .collect(toMap(line -> line.get(0), line -> line.subList(1, line.size())));
    }
}
