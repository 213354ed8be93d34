package org.favorgrid.peer.sharing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Divides whole slots among claims, in proportion to their weights, giving none more than it wants. */
public final class WeightedShares {
    /**
     * One claimant.
     *
     * @param settled it was granted a slot a moment ago, so a near tie goes its way and slots do not thrash
     * @param lastGranted an exact tie goes to whoever has waited longest
     */
    public record Claim(int want, int held, double weight, boolean settled, long lastGranted) {}

    private static final double INCUMBENT_EDGE = 0.25;

    private WeightedShares() {}

    public static int[] divide(int slots, List<Claim> claims) {
        int[] shares = new int[claims.size()];
        if (claims.stream().mapToLong(Claim::want).sum() <= slots) {
            Arrays.setAll(shares, i -> claims.get(i).want());
            return shares;
        }
        List<Integer> open =
                new ArrayList<>(IntStream.range(0, shares.length).boxed().toList());
        open.sort(Comparator.comparingDouble(
                i -> claims.get(i).want() / claims.get(i).weight()));
        // Summed from the far end, since subtracting a huge weight would leave rounding error larger than a small one.
        double[] weightFrom = new double[shares.length + 1];
        for (int at = shares.length - 1; at >= 0; at--) {
            weightFrom[at] = weightFrom[at + 1] + claims.get(open.get(at)).weight();
        }
        int left = slots;
        int served = 0;
        for (; served < shares.length; served++) {
            Claim smallest = claims.get(open.get(served));
            if (smallest.want() > left * (smallest.weight() / weightFrom[served])) {
                break;
            }
            shares[open.get(served)] = smallest.want();
            left -= smallest.want();
        }

        List<Integer> unsatisfied = open.subList(served, shares.length);
        double[] claimToMore = new double[shares.length];
        int spare = left;
        for (int i : unsatisfied) {
            Claim claim = claims.get(i);
            double exact = left * (claim.weight() / weightFrom[served]);
            shares[i] = Math.min(claim.want(), (int) exact);
            spare -= shares[i];
            claimToMore[i] = exact - shares[i] + (claim.settled() && claim.held() > shares[i] ? INCUMBENT_EDGE : 0);
        }
        unsatisfied.sort(Comparator.<Integer>comparingDouble(i -> -claimToMore[i])
                .thenComparingLong(i -> claims.get(i).lastGranted()));
        for (int i : unsatisfied) {
            if (spare > 0 && shares[i] < claims.get(i).want()) {
                shares[i]++;
                spare--;
            }
        }
        return shares;
    }
}
