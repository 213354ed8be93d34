package org.favorgrid.worker.detect;

import java.io.IOException;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/** One way to tell whether a machine's owner needs it. Each is read on a thread of its own, so it may block. */
public interface OwnerDetector {

    /** Returns the kind of reading that it gives. */
    DetectorKind kind();

    /** The pause between readings. For input, short enough to suspend within a second of a key. */
    default long periodMillis() {
        return switch (kind()) {
            case X11, LOGIND, TTYS -> 400;
            default -> 2000;
        };
    }

    /**
     * Its answer, which is {@link DetectorReading.Absent} only if the machine surely has no such source.
     *
     * @throws IOException with the cause, if the source is there and cannot be asked
     */
    DetectorReading read(long now) throws IOException;

    /** Called on its thread, after the last reading. */
    default void close() {}
}
