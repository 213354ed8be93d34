package org.favorgrid.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeOutputTest {
    @Test
    void linesBecomeTypedAttributes() {
        assertThat(ProbeOutput.parse("# seats\r\nFree = 3\r\n\r\n  Kind=\"a = b\"\nTwice = free * 2"))
                .containsExactly(
                        WorkerAttribute.of("Free", 3),
                        WorkerAttribute.of("Kind", "a = b"),
                        WorkerAttribute.of("Twice", 6));
    }

    @Test
    void aRecordReplacesTheLastOneWithItsTag() {
        assertThat(ProbeOutput.parse("A = 1\nB = 1\n- one\nC = 2\n- two update:true\nA = 3\n- one update:true\n"))
                .containsExactly(WorkerAttribute.of("C", 2), WorkerAttribute.of("A", 3));
    }

    @Test
    void aRecordCountsOnlyOnceItHasEnded() {
        var output = new ProbeOutput("site_", List.of(WorkerAttribute.of("memory", 2048)));
        assertThat(output.read("Big = Memory > 1024")).isFalse();
        assertThat(output.attributes()).isEmpty();
        assertThat(output.read("-")).isTrue();
        assertThat(output.attributes()).containsExactly(WorkerAttribute.of("site_Big", true));
    }

    @ParameterizedTest
    @CsvSource({
        "hello, Name = value",
        "Room = b12, double quotes",
        "two words = 1, attribute's name",
        "A = (, ends where"
    })
    void aBadLineIsNamedWithItsRemedy(String line, String complaint) {
        assertThatThrownBy(() -> ProbeOutput.parse("Fine = 1\n" + line))
                .hasMessageContaining("line 2")
                .hasMessageContaining(complaint);
    }

    @Test
    void tagsDoNotLiftTheLimit() {
        String flood = IntStream.rangeClosed(0, ProbeOutput.MAX_COUNT)
                .mapToObj(n -> "A" + n + " = 1\n- tag" + n + "\n")
                .collect(Collectors.joining());
        assertThatThrownBy(() -> ProbeOutput.parse(flood)).hasMessageContaining("at most 64");
    }

    @Property(seed = "6", tries = 200)
    void anyNumberAndTextReadBack(@ForAll int number, @ForAll @StringLength(max = 40) String text) {
        var printed = List.of(WorkerAttribute.of("a", number), WorkerAttribute.of("b", text.replace("\r", "")));
        assertThat(ProbeOutput.parse(printed.stream()
                        .map(each -> each.name() + " = " + each.literal())
                        .collect(Collectors.joining("\n"))))
                .isEqualTo(printed);
    }
}
