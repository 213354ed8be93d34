package org.favorgrid.worker.power;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.jspecify.annotations.Nullable;

/**
 * A lock against sleep, which a program such as systemd-inhibit holds while it runs {@code cat}. That reads a pipe from this
 * process, so the lock cannot outlive it.
 */
final class SleepLock {
    private static final long RETRY_MILLIS = 60_000;

    private final List<String> command;
    private final Consumer<String> refusals;
    private @Nullable Process holder;
    private long retryAt = Long.MIN_VALUE;
    private boolean told;

    /** The consumer is given the reason for the first refusal. */
    SleepLock(List<String> command, Consumer<String> refusals) {
        this.command = command;
        this.refusals = refusals;
    }

    /** Takes the lock unless it is held. A refusal shows at the next call. */
    void hold(long now) {
        try {
            if (holder != null && !holder.isAlive()) {
                String said = new String(
                        holder.getErrorStream()
                                .readNBytes(holder.getErrorStream().available()),
                        UTF_8);
                throw new IOException(command.get(0) + " ended: " + Texts.brief(said.strip(), 200));
            }
            if (holder == null && now >= retryAt) {
                holder = new ProcessBuilder(command)
                        .redirectOutput(Redirect.DISCARD)
                        .start();
            }
        } catch (IOException e) {
            release();
            retryAt = now + RETRY_MILLIS;
            if (!told) {
                told = true;
                refusals.accept(String.valueOf(e.getMessage()));
            }
        }
    }

    void release() {
        if (holder != null) {
            // This also closes the pipe, which ends cat.
            holder.destroy();
            holder = null;
        }
    }
}
