package org.favorgrid.cli.job;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.favorgrid.base.Texts;

/** Puts the progress of one piece of work on many bytes into words, with its rate and the time left. It says nothing of quick work. */
final class TransferLine {
    /** Work is shown once it has lasted this long, unless it will be over within as long again. */
    private static final long QUICK_MILLIS = 1000;

    /** The rate is that of about this much of the latest time. */
    private static final long RATE_MILLIS = 10_000;

    private static final long SHORTEST_LOG_MILLIS = 5000;
    private static final long LONGEST_LOG_MILLIS = 300_000;
    private static final long LONGEST_ESTIMATE_SECONDS = 100 * 3600;

    private record Sample(long time, long done) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private long began;
    private long nextLog;
    private boolean shown;

    /** Takes the latest numbers, and returns the text to show now, if any. */
    Optional<String> update(String what, long done, long total, long now) {
        if (done >= total) {
            samples.clear();
            return Optional.empty();
        }
        if (samples.isEmpty()) {
            began = now;
            nextLog = now;
            shown = false;
        } else if (done < samples.getLast().done()) {
            // Another transfer has taken the place of the one that was measured.
            samples.clear();
        }
        if (samples.isEmpty() || now - samples.getLast().time() >= QUICK_MILLIS / 10) {
            samples.add(new Sample(now, done));
        }
        while (samples.size() > 2 && now - samples.getFirst().time() > RATE_MILLIS) {
            samples.removeFirst();
        }
        long measured = now - samples.getFirst().time();
        double perSecond =
                measured < QUICK_MILLIS ? 0 : (done - samples.getFirst().done()) * 1000.0 / measured;
        double secondsLeft = (total - done) / perSecond;
        shown |= measured >= QUICK_MILLIS && secondsLeft * 1000 >= QUICK_MILLIS;
        if (!shown) {
            return Optional.empty();
        }
        String text = what + ": " + Texts.bytes(done) + " of " + Texts.bytes(total);
        return Optional.of(
                secondsLeft > LONGEST_ESTIMATE_SECONDS
                        ? text
                        : text + ", " + Texts.bytes((long) perSecond) + "/s, "
                                + Texts.duration(1000 * (long) Math.ceil(secondsLeft)) + " left");
    }

    /** Says whether a log should get the text that was just returned. The pauses grow as the work goes on. */
    boolean isLogDue(long now) {
        if (now < nextLog) {
            return false;
        }
        nextLog = now + Math.max(SHORTEST_LOG_MILLIS, Math.min(LONGEST_LOG_MILLIS, (now - began) / 2));
        return true;
    }
}
