package org.favorgrid.worker.speed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/**
 * The integer benchmark, in the style of Dhrystone and of about its size for a pass. It has calls, branches,
 * arithmetic, linked records, arrays, and short strings to copy and compare. Each pass feeds the next, so that a
 * compiler can drop none.
 */
final class IntegerBenchmark implements BenchmarkKernel {
    private static final int PASSES = 1000;

    /** The passes a second of the machine that defines 1 MIPS, the VAX 11/780. */
    private static final double ONE_MIPS = 1757;

    private static final int EXPECTED = 0xA9FB49FC;
    private static final int SIDE = 32;

    private enum Stage {
        NEW,
        WEIGHED,
        ROUTED,
        DELIVERED
    }

    private static final class Parcel {
        final byte[] label = "PARCEL FOR THE THIRD FLOOR, NO".getBytes(US_ASCII);
        Parcel next = this;
        Stage stage = Stage.NEW;
        int weight;
        int route;
    }

    private final byte[] address = "PARCEL FOR THE THIRD FLOOR, NO".getBytes(US_ASCII);
    private final int[] totals = new int[SIDE];
    private final int[][] routes = new int[SIDE][SIDE];
    private final Parcel first = new Parcel();
    private int sum;

    IntegerBenchmark() {
        first.next = new Parcel();
        first.next.next = new Parcel();
        first.next.next.next = first;
    }

    @Override
    public void run() {
        Arrays.fill(totals, 0);
        for (int[] row : routes) {
            Arrays.fill(row, 0);
        }
        first.stage = Stage.NEW;
        first.weight = 1;
        first.route = 0;
        sum = 0;
        Parcel parcel = first;
        for (int pass = 0; pass < PASSES; pass++) {
            parcel = pass(parcel, pass);
        }
    }

    private Parcel pass(Parcel from, int pass) {
        Parcel parcel = from.next;
        address[address.length - 1] = (byte) ('A' + (pass & 15));
        System.arraycopy(address, 0, parcel.label, 0, address.length);
        parcel.stage = after(from.stage);
        parcel.weight = from.weight;
        parcel.route = from.route;
        address[20] ^= 1;
        int order = compare(parcel.label, address);
        address[20] ^= 1;
        for (int leg = 1; leg <= 3; leg++) {
            parcel.weight = charge(parcel.weight, leg + order + 2);
        }
        if (parcel.stage == Stage.ROUTED || parcel.stage == Stage.NEW) {
            parcel.route = (parcel.route + parcel.weight / (3 + (pass & 3))) & (SIDE - 1);
        }
        sum = 31 * sum + book(parcel.route, pass & (SIDE - 2), parcel.weight) + parcel.label[address.length - 1];
        return parcel;
    }

    private static Stage after(Stage stage) {
        return switch (stage) {
            case NEW -> Stage.WEIGHED;
            case WEIGHED -> Stage.ROUTED;
            case ROUTED -> Stage.DELIVERED;
            case DELIVERED -> Stage.NEW;
        };
    }

    private static int compare(byte[] left, byte[] right) {
        int at = 0;
        while (at < left.length - 1 && left[at] == right[at]) {
            at++;
        }
        return left[at] - right[at];
    }

    private static int charge(int weight, int rate) {
        return (weight * 5 + rate) & 0xFFFF;
    }

    private int book(int route, int day, int weight) {
        totals[route] += weight;
        routes[route][day] += 1;
        routes[route][day + 1] = totals[route] - routes[route][day];
        return routes[route][day + 1];
    }

    @Override
    public double worth() {
        return PASSES / ONE_MIPS;
    }

    @Override
    public boolean isRight() {
        return sum == EXPECTED;
    }
}
