package org.favorgrid.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Quantities;
import org.favorgrid.base.net.ProxySettings;
import org.favorgrid.peer.sharing.WeeklyHours;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ProbeOutput;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.worker.owner.AllowedHours;

class ValueFuzzTest {
    private static final Attributes WORKER = new Attributes(List.of(
            WorkerAttribute.of("os", "linux"),
            WorkerAttribute.of("memory", 4096),
            new WorkerAttribute("tags", "{\"a\", 1.5}")));

    @FuzzTest
    void expression(byte[] input) {
        Inputs.unlessRefused(() -> Expression.parse(Inputs.text(input))).ifPresent(expression -> {
            Expression again = Expression.parse(expression.toString());
            assertThat(again).isEqualTo(expression);
            assertThat(again.evaluate(WORKER, 1)).isEqualTo(expression.evaluate(WORKER, 1));
            expression.conjuncts().forEach(part -> Expression.parse(part.toString()));
            Inputs.unlessRefused(() -> expression.bind(name -> Optional.of(expression)));
        });
    }

    /** HTTPS_PROXY, a form feed and NO_PROXY. */
    @FuzzTest
    void proxy(byte[] input) {
        String[] parts = Inputs.text(input).split("\f", 2);
        var settings = ProxySettings.of(Map.of("HTTPS_PROXY", parts[0], "NO_PROXY", parts[parts.length - 1]));
        assertThat(settings.proxyFor("127.0.0.1", 443)).isEmpty();
        for (String host : List.of("peer.example.org", "192.0.2.7", "fd00::7")) {
            Inputs.unlessRefused(() -> settings.proxyFor(host, 443))
                    .flatMap(proxy -> proxy)
                    .ifPresent(proxy -> assertThat(proxy.port()).isBetween(1, 65_535));
        }
    }

    /** A header of a peer's, which its members also store. */
    @FuzzTest
    void addressUpdate(byte[] input) {
        Inputs.unlessRefused(() -> AddressUpdate.parse(Inputs.text(input))).ifPresent(update -> {
            assertThat(update.text()).doesNotContain("\r", "\n");
            assertThat(AddressUpdate.parse(update.text())).isEqualTo(update);
        });
    }

    /** A contact as another operator has mailed it. */
    @FuzzTest
    void contactText(byte[] input) {
        Inputs.unlessRefused(() -> SignedContact.parse(Inputs.text(input)))
                .ifPresent(contact ->
                        assertThat(SignedContact.parse(contact.text())).isEqualTo(contact));
    }

    /** One period on each line. */
    @FuzzTest
    void lendingHours(byte[] input) {
        Inputs.unlessRefused(() -> WeeklyHours.parse(Inputs.text(input).lines().toList()))
                .ifPresent(hours -> assertThat(IntStream.range(0, 7 * 1440).anyMatch(hours::contains))
                        .isTrue());
    }

    /** A pattern, a form feed and a path. */
    @FuzzTest
    void glob(byte[] input) {
        String[] parts = Inputs.text(input).split("\f", 2);
        String glob = parts[0];
        String path = parts[parts.length - 1];
        assertThat(Glob.unescape(Glob.escape(glob))).isEqualTo(glob);
        if (JobPaths.isPlain(path)) {
            assertThat(Glob.covers(Glob.escape(path), path)).isTrue();
            boolean matches = Glob.matchesName(glob, path);
            Glob.covers(glob, path);
            if (!Glob.isPattern(glob)) {
                assertThat(matches).isEqualTo(Glob.unescape(glob).equals(path));
            }
        }
    }

    @FuzzTest
    void quantity(byte[] input) {
        String text = Inputs.text(input);
        for (Function<String, Long> reader :
                List.<Function<String, Long>>of(Quantities::millis, Quantities::bytes, Quantities::memory)) {
            Inputs.unlessRefused(() -> reader.apply(text))
                    .ifPresent(amount -> assertThat(amount).isPositive());
        }
    }

    @FuzzTest
    void probeOutput(byte[] input) {
        Inputs.unlessRefused(() -> ProbeOutput.parse(Inputs.text(input)))
                .ifPresent(attributes -> attributes.forEach(
                        attribute -> assertThat(attribute.value().literal()).isEqualTo(attribute.literal())));
    }

    @FuzzTest
    void hours(byte[] input) {
        Inputs.unlessRefused(() -> AllowedHours.parse(Inputs.text(input)))
                .ifPresent(hours -> assertThat(IntStream.range(0, 7 * 1440)
                                .anyMatch(minute -> hours.allow(1 + minute / 1440, minute % 1440)))
                        .isTrue());
    }
}
