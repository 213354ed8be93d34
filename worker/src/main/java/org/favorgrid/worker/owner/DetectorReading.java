package org.favorgrid.worker.owner;

/** A detector's latest answer. Times are monotonic milliseconds. */
public sealed interface DetectorReading {
    /** Before any time, and still safe to subtract. */
    long NEVER = Long.MIN_VALUE / 2;

    /** It has only just started. */
    record Pending() implements DetectorReading {}

    /** The machine has no such source, so nothing can come from there. */
    record Absent(String why) implements DetectorReading {}

    /** The source is there, and cannot be asked. */
    record Broken(String why) implements DetectorReading {}

    record Input(long last) implements DetectorReading {}

    /** The last input that the desktops report. One that never says that it is idle seems always in use. */
    record Desktops(long lastOnX11, long lastOnOthers) implements DetectorReading {}

    record OtherLoad(double cores) implements DetectorReading {}

    record FreeMemory(long bytes) implements DetectorReading {}

    /** A plain yes or no. The words of a no follow "waiting for". */
    record Permit(boolean granted, String words) implements DetectorReading {}
}
