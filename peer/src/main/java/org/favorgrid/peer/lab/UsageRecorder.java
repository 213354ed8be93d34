package org.favorgrid.peer.lab;

import java.io.IOException;
import java.time.ZonedDateTime;
import java.util.List;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.Peer;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.protocol.LabId;

/** Moves what the core has metered into the ledger's database.  */
final class UsageRecorder {
    /** A peer that is killed loses at most this much of its accounts. */
    static final long PERIOD_SECONDS = 10;

    private final LabId self;
    private final LedgerDatabase ledger;
    private boolean stopped;

    UsageRecorder(LabId self, LedgerDatabase ledger) {
        this.self = self;
        this.ledger = ledger;
    }

    /** For the peer's thread. It commits at once, since an operator's command may be about to read. */
    void record(PeerCore core) {
        ZonedDateTime now = ZonedDateTime.now(java.time.ZoneId.systemDefault());
        List<UsageEntry> entries = core.usage().collect(now.toInstant().toEpochMilli(), EventLoop.now());
        if (!stopped) {
            ledger.usage().add(self, entries, now);
            ledger.commit(EventLoop.now());
        }
    }

    /** Records for the last time. This comes before the links close, since attempts that outlast a restart are no waste. */
    void stop(Peer peer) {
        try {
            peer.ask(core -> {
                record(core);
                stopped = true;
                return true;
            });
        } catch (IOException e) {
            // The peer has failed, and loses what a killed one would.
        }
    }
}
