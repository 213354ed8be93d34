package org.favorgrid.simulator.torus;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Lists a torus machine's midplanes and links, and every partition that they can form. Each midplane and link is one bit. The
 * midplanes come first, then for each of the three axes the link that leads on from each midplane, and then the second links in the
 * same order.
 */
public final class TorusGeometry {
    public static final int MAX_MIDPLANES = 256;
    public static final int LONGEST_SIDE = 16;
    static final int AXES = 3;

    /**
     * A box, which may wrap around the machine's edges, with the links that it uses.
     *
     * @param fat whether it spans two or more midplanes on every axis on which the machine does
     */
    record Partition(BitSet bits, int size, boolean fat, long low, long high) {
        Partition(BitSet bits, int size, boolean fat) {
            this(bits, size, fat, word(bits, 0), word(bits, 1));
        }

        /**
         * Returns whether the two share a midplane or a link. The first 128 bits nearly always settle that, so they are
         * kept in fields of their own.
         */
        boolean meets(Partition other) {
            return (low & other.low) != 0 || (high & other.high) != 0 || bits.intersects(other.bits);
        }

        private static long word(BitSet bits, int nth) {
            return Arrays.copyOf(bits.toLongArray(), 2)[nth];
        }
    }

    private record Span(int from, int length) {}

    private final int[] sides;
    private final int midplanes;
    private final TorusWiring wiring;
    private final List<Partition> meshes = new ArrayList<>();
    private final List<Partition> tori = new ArrayList<>();

    public TorusGeometry(List<Integer> sides, TorusWiring wiring) {
        this.sides = sides.stream().mapToInt(Integer::intValue).toArray();
        this.wiring = wiring;
        midplanes = this.sides[0] * this.sides[1] * this.sides[2];
        for (Span z : spans(2)) {
            for (Span y : spans(1)) {
                for (Span x : spans(0)) {
                    meshes.add(partition(List.of(x, y, z), false));
                    tori.add(partition(List.of(x, y, z), true));
                }
            }
        }
        // Among partitions of one size, those that need the fewest links come first.
        Comparator<Partition> order = Comparator.comparingInt(Partition::size)
                .reversed()
                .thenComparingInt(each -> each.bits().cardinality());
        meshes.sort(order);
        tori.sort(order);
    }

    public int midplanes() {
        return midplanes;
    }

    /** Returns all partitions with the given wiring, largest first. */
    List<Partition> partitions(boolean torus) {
        return torus ? tori : meshes;
    }

    /** Returns the size of the smallest box that has at least the given number of midplanes. */
    int roundUp(int size, boolean fat) {
        return meshes.stream()
                .filter(each -> each.size() >= size && (each.fat() || !fat))
                .mapToInt(Partition::size)
                .min()
                .orElseThrow();
    }

    private List<Span> spans(int axis) {
        List<Span> spans = new ArrayList<>();
        for (int from = 0; from < sides[axis]; from++) {
            // A mesh around a whole line leaves one link out, and it makes no difference which.
            for (int length = 1; length <= sides[axis] - (from == 0 ? 0 : 1); length++) {
                spans.add(new Span(from, length));
            }
        }
        return spans;
    }

    private Partition partition(List<Span> box, boolean torus) {
        var bits = new BitSet();
        int size = box.get(0).length() * box.get(1).length() * box.get(2).length();
        for (int nth = 0; nth < size; nth++) {
            int[] at = new int[AXES];
            for (int axis = 0, rest = nth; axis < AXES; rest /= box.get(axis++).length()) {
                at[axis] = box.get(axis).from() + rest % box.get(axis).length();
            }
            bits.set(midplane(at));
            for (int axis = 0; axis < AXES; axis++) {
                if (at[axis] == box.get(axis).from()) {
                    wire(bits, at.clone(), axis, box.get(axis).length(), torus);
                }
            }
        }
        boolean fat = IntStream.range(0, AXES).allMatch(axis -> box.get(axis).length() >= Math.min(2, sides[axis]));
        return new Partition(bits, size, fat);
    }

    /**
     * Sets the bits of the links that join {@code length} midplanes along one line. A single midplane needs none, since
     * it closes its own rings.
     */
    private void wire(BitSet bits, int[] at, int axis, int length, boolean torus) {
        boolean ring = torus && length > 1 && (wiring == TorusWiring.PLAIN || length == sides[axis]);
        for (int hop = 0; hop < (ring ? sides[axis] : length - 1); hop++, at[axis]++) {
            bits.set((1 + axis) * midplanes + midplane(at));
            if (torus && !ring) {
                bits.set((1 + AXES + axis) * midplanes + midplane(at));
            }
        }
    }

    private int midplane(int[] at) {
        return at[0] % sides[0] + sides[0] * (at[1] % sides[1] + sides[1] * (at[2] % sides[2]));
    }
}
