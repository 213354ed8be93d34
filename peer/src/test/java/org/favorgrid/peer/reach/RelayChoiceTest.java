package org.favorgrid.peer.reach;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.link.DialBack;
import org.junit.jupiter.api.Test;

class RelayChoiceTest {
    private final RelayChoice choice = new RelayChoice(7);
    private final Set<LabId> relays = new HashSet<>();
    private final Set<LabId> down = new HashSet<>();
    private final List<LabId> asked = new ArrayList<>();
    private Function<LabId, DialBack> finding = lab -> DialBack.FAILED;
    private long now;

    @Test
    void anOpenLabAsksOneOfAThousandAndThenRests() {
        finding = lab -> DialBack.OUTSIDE;
        offer(1000);

        run(RelayChoice.RECHECK_MILLIS - 1000);

        assertThat(asked).hasSize(1);
        assertThat(relays).isEmpty();
        assertThat(choice.isClosed()).isFalse();
    }

    @Test
    void aLabOfTheSameSiteDoesNotProveThatOthersGetThrough() {
        offer(3);
        finding = lab -> lab.equals(lab(2)) ? DialBack.FAILED : DialBack.INSIDE;

        run(5000);

        assertThat(relays).containsExactly(lab(2));
        assertThat(choice.isClosed()).isTrue();
    }

    @Test
    void relaysAreGivenUpOnceTheFirewallOpens() {
        offer(5);
        run(5000);
        assertThat(relays).hasSize(RelayChoice.RELAYS);

        finding = lab -> DialBack.OUTSIDE;
        run(60_000);

        assertThat(relays).isEmpty();
        assertThat(choice.isClosed()).isFalse();
    }

    @Test
    void theOnlyRelayIsTakenUpWithinSecondsOfItsReturnHoweverLongItWasAway() {
        offer(1);
        run(1000);
        fail(lab(0));
        run(3_600_000);

        down.clear();
        run(3500);

        assertThat(relays).containsExactly(lab(0));
    }

    @Test
    void aClosedLabEndsUpWithLiveRelaysWhicheverFail() {
        offer(8);
        var random = new Random(1);
        for (int round = 0; round < 200; round++) {
            down.clear();
            IntStream.range(0, 8).filter(each -> random.nextBoolean()).forEach(each -> fail(lab(each)));

            run(RelayChoice.RECHECK_MILLIS + 5000);

            assertThat(relays).as("round " + round).hasSize(Math.min(RelayChoice.RELAYS, 8 - down.size()));
        }
    }

    private void offer(int labs) {
        IntStream.range(0, labs).forEach(each -> choice.offers(lab(each)));
    }

    private void fail(LabId lab) {
        down.add(lab);
        if (relays.remove(lab)) {
            choice.lost(lab, now);
        }
    }

    private void run(long millis) {
        for (long end = now + millis; now < end; now += 250) {
            choice.next(now).ifPresent(this::ask);
        }
    }

    private void ask(LabId lab) {
        asked.add(lab);
        if (down.contains(lab)) {
            choice.failed(lab, now);
        } else if (choice.found(lab, finding.apply(lab), true, now) && choice.registered(lab, now)) {
            relays.add(lab);
        } else {
            relays.remove(lab);
        }
    }

    private static LabId lab(int number) {
        return new LabId("%032x".formatted(number));
    }
}
