package org.favorgrid.simulator.torus;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Partitions found with no notion of a box's corner or span: by trying every set of midplanes, and tracing cables. */
final class BruteForce {
    /** Its midplanes, and the links that it needs, as bits. */
    record Found(int size, BitSet bits) {}

    private final List<Integer> sides;
    private final int midplanes;
    private final TorusWiring wiring;
    private final List<Found> meshes = new ArrayList<>();
    private final List<Found> tori = new ArrayList<>();

    BruteForce(List<Integer> sides, TorusWiring wiring) {
        this.sides = sides;
        this.wiring = wiring;
        midplanes = sides.get(0) * sides.get(1) * sides.get(2);
        for (long mask = 1; mask < 1L << midplanes; mask++) {
            BitSet members = BitSet.valueOf(new long[] {mask});
            if (isBox(members)) {
                meshes.add(wired(members, false));
                tori.add(wired(members, true));
            }
        }
    }

    List<Found> free(boolean torus, BitSet taken) {
        return (torus ? tori : meshes)
                .stream().filter(each -> !each.bits().intersects(taken)).toList();
    }

    /** Every combination of its coordinates is a member, and along each ring they leave at most one gap. */
    private boolean isBox(BitSet members) {
        int product = 1;
        for (int axis = 0; axis < 3; axis++) {
            var used = new BitSet();
            for (int at = members.nextSetBit(0); at >= 0; at = members.nextSetBit(at + 1)) {
                used.set(coordinate(at, axis));
            }
            int side = sides.get(axis);
            if (used.stream().filter(at -> !used.get((at + 1) % side)).count() > 1) {
                return false;
            }
            product *= used.cardinality();
        }
        return product == members.cardinality();
    }

    private Found wired(BitSet members, boolean torus) {
        var bits = (BitSet) members.clone();
        members.stream().forEach(from -> IntStream.range(0, 3).forEach(axis -> join(bits, members, from, axis, torus)));
        return new Found(members.cardinality(), bits);
    }

    /** Follows the ring from a member to the next one. */
    private void join(BitSet bits, BitSet members, int from, int axis, boolean torus) {
        List<Integer> path = new ArrayList<>();
        int to = from;
        do {
            path.add(to);
            to = next(to, axis);
        } while (!members.get(to));
        boolean wholeLine = IntStream.iterate(from, at -> next(at, axis))
                .limit(sides.get(axis))
                .allMatch(members::get);
        boolean closes = wholeLine ? coordinate(to, axis) == 0 : path.size() > 1;
        boolean returnsInside = torus && wiring == TorusWiring.MULTI_TOROIDAL && !wholeLine;
        if (to == from || (closes && (!torus || returnsInside))) {
            return;
        }
        for (int at : path) {
            bits.set((1 + axis) * midplanes + at);
            bits.set((4 + axis) * midplanes + at, returnsInside);
        }
    }

    private int next(int midplane, int axis) {
        return midplane + stride(axis) * (coordinate(midplane, axis) + 1 == sides.get(axis) ? 1 - sides.get(axis) : 1);
    }

    private int coordinate(int midplane, int axis) {
        return midplane / stride(axis) % sides.get(axis);
    }

    private int stride(int axis) {
        return axis == 0 ? 1 : stride(axis - 1) * sides.get(axis - 1);
    }
}
