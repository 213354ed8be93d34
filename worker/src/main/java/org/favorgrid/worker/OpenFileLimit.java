package org.favorgrid.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.protocol.WorkerCapacity;
import org.slf4j.LoggerFactory;

/** Keeps a worker within its limit on open files. Past that, even its link and its clean-up would fail. */
final class OpenFileLimit {
    /**
     * A slot needs three pipes, two output streams, a download with its connection, and a mount with four open files.
     */
    private static final int PER_SLOT = 13;

    private static final int FOR_THE_REST = 128;

    /** Java's own way to ask loads its management classes, which would slow every start. */
    private static final Path LIMITS = Path.of("/proc/self/limits");

    private static final Pattern LIMIT = Pattern.compile("Max open files +([0-9]{1,18})");

    private OpenFileLimit() {}

    static WorkerCapacity fit(WorkerCapacity wanted) {
        long limit = limit();
        long needed = FOR_THE_REST + (long) PER_SLOT * wanted.slots();
        int slots = (int) Math.max(1, Math.min(wanted.slots(), (limit - FOR_THE_REST) / PER_SLOT));
        if (slots >= wanted.slots()) {
            return wanted;
        }
        LoggerFactory.getLogger(OpenFileLimit.class)
                .warn(
                        "using {} of {} slots, since this process may open only {} files. Raise `ulimit -Hn` to {} for all of them.",
                        slots,
                        wanted.slots(),
                        limit,
                        needed);
        return new WorkerCapacity(slots, wanted.memory(), wanted.gpus(), wanted.room());
    }

    private static long limit() {
        try {
            Matcher limit = LIMIT.matcher(Files.readString(LIMITS));
            return limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE;
        } catch (IOException unknown) {
            return Long.MAX_VALUE;
        }
    }
}
