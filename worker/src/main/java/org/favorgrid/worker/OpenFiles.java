package org.favorgrid.worker;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import org.favorgrid.protocol.Capacity;
import org.slf4j.LoggerFactory;

/** Keeps a worker within its limit on open files. Past that, even its link and its clean-up would fail. */
final class OpenFiles {
    /** The launcher's three pipes, two streams being kept, a file on its way and its connection, and its mount with four open files. */
    private static final int PER_SLOT = 13;

    private static final int FOR_THE_REST = 128;

    /** They fit the lowest limit in use, 256, so a small worker need not take the time to ask. */
    private static final int SURE_SLOTS = 9;

    private OpenFiles() {}

    static Capacity fit(Capacity wanted) {
        if (wanted.slots() <= SURE_SLOTS
                || !(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system)) {
            return wanted;
        }
        long limit = system.getMaxFileDescriptorCount();
        long needed = FOR_THE_REST + (long) PER_SLOT * wanted.slots();
        if (limit < 0 || limit >= needed) {
            return wanted;
        }
        int slots = (int) Math.max(1, (limit - FOR_THE_REST) / PER_SLOT);
        LoggerFactory.getLogger(OpenFiles.class)
                .warn(
                        "using {} of {} slots, since this process may open only {} files. Raise `ulimit -Hn` to {} for all of them.",
                        slots,
                        wanted.slots(),
                        limit,
                        needed);
        return new Capacity(slots, wanted.memory(), wanted.gpus(), wanted.room());
    }
}
