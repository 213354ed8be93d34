package org.favorgrid.worker.owner;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Combines what the sessions of a Windows machine report of their input. A session can see only its own, so anyone who is signed in and
 * does not report counts as using the machine.
 */
public final class SessionReports {
    /** A session reports at least this often. */
    public static final long PERIOD_MILLIS = 2000;

    private static final long MAX_SILENCE_MILLIS = 3 * PERIOD_MILLIS;

    private final Map<String, Long> heardAt = new HashMap<>();
    private final long started;
    private long lastInput = DetectorReading.NEVER;

    public SessionReports(long now) {
        started = now;
    }

    /** No report can take back an input that another has told of. */
    public void add(String account, long idleMillis, long now) {
        heardAt.put(account, now);
        lastInput = Math.max(lastInput, now - idleMillis);
    }

    public DetectorReading read(List<String> signedIn, long now) {
        heardAt.entrySet()
                .removeIf(each -> !signedIn.contains(each.getKey()) || now - each.getValue() > MAX_SILENCE_MILLIS);
        for (String account : signedIn) {
            if (!heardAt.containsKey(account)) {
                return now - started <= MAX_SILENCE_MILLIS
                        ? new DetectorReading.Pending()
                        : new DetectorReading.Broken(
                                "the account " + account
                                        + " is signed in, and its session reports nothing until it signs in again with the service installed");
            }
        }
        return new DetectorReading.Input(lastInput);
    }
}
