package org.favorgrid.peer.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class WeightedSharesTest {
    @Property(seed = "11", tries = 2000)
    void noSlotIdlesNobodyGetsMoreThanItWantsAndSharesFollowWeights(
            @ForAll long seed, @ForAll @IntRange(max = 200) int slots) {
        var random = new Random(seed);
        List<WeightedShares.Claim> claims = IntStream.range(0, 1 + random.nextInt(12))
                .mapToObj(n -> new WeightedShares.Claim(
                        random.nextInt(60),
                        random.nextInt(20),
                        Math.pow(10, random.nextDouble() * 12 - 3),
                        random.nextBoolean(),
                        random.nextInt(9)))
                .toList();

        int[] shares = WeightedShares.divide(slots, claims);

        assertThat(Arrays.stream(shares).sum())
                .isEqualTo(Math.min(
                        slots,
                        claims.stream().mapToInt(WeightedShares.Claim::want).sum()));
        for (int i = 0; i < shares.length; i++) {
            assertThat(shares[i]).isBetween(0, claims.get(i).want());
            for (int j = 0; j < shares.length && shares[i] < claims.get(i).want(); j++) {
                // Within a slot of rounding on each side, nobody is ahead of one who is still hungry.
                assertThat((shares[j] - 1) / claims.get(j).weight())
                        .isLessThanOrEqualTo((shares[i] + 1) / claims.get(i).weight());
            }
        }
    }

    @Test
    void aNearTieGoesToWhoeverHasJustBeenGivenTheSlot() {
        var newcomer = new WeightedShares.Claim(5, 0, 11, false, 0);

        assertThat(WeightedShares.divide(1, List.of(new WeightedShares.Claim(5, 1, 10, true, 9), newcomer)))
                .containsExactly(1, 0);
        assertThat(WeightedShares.divide(1, List.of(new WeightedShares.Claim(5, 1, 10, false, 9), newcomer)))
                .containsExactly(0, 1);
    }
}
