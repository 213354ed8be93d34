package org.favorgrid.broker.result;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.AttemptId;

/**
 * The attempts whose results are being downloaded, so that a result which is reported twice is downloaded once.
 *
 * <p>A download that has succeeded stays here until the end of the turn, because the core may have asked for it again before it heard.
 * A second download would write to the files of an accepted result, or delete them if it failed.
 */
final class PendingFetches {
    private final Set<AttemptId> pending = new HashSet<>();
    private final List<AttemptId> succeededThisTurn = new ArrayList<>();

    /** Returns whether a download is to be started. */
    boolean begin(AttemptId attempt) {
        return pending.add(attempt);
    }

    void succeeded(AttemptId attempt) {
        succeededThisTurn.add(attempt);
    }

    void failed(AttemptId attempt) {
        pending.remove(attempt);
    }

    void endTurn() {
        succeededThisTurn.forEach(pending::remove);
        succeededThisTurn.clear();
    }

    boolean contains(long serial) {
        return pending.stream().anyMatch(attempt -> attempt.serial() == serial);
    }
}
