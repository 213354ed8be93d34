package org.favorgrid.web.history;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.accounting.UsagePeriod;
import org.favorgrid.peer.accounting.UsageTable;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.protocol.LabId;

/** Reads the ledger's database for the pages, over a connection of its own, so that no report holds up the peer. Any thread may use it. */
public final class LedgerReader implements AutoCloseable {
    /** A report is kept for a moment, since everyone who has its page open asks for it again and again. */
    private static final long FRESH_MILLIS = 5_000;

    private static final int MAX_KEPT = 16;

    private record Kept(UsageTable.Totals totals, long until) {}

    private final LedgerDatabase ledger;
    private final MemberDatabase members;
    private final LabChain self;
    private final Map<List<String>, Kept> kept = new LruMap<>(MAX_KEPT);

    public LedgerReader(LedgerDatabase ledger, MemberDatabase members, LabChain self) {
        this.ledger = ledger;
        this.members = members;
        this.self = self;
    }

    /** The edges are as {@link UsagePeriod#parse} reads them. */
    public synchronized UsageTable.Totals usage(String since, String until) {
        List<String> edges = List.of(since, until);
        Kept known = kept.get(edges);
        if (known == null || EventLoop.now() >= known.until()) {
            ZonedDateTime now = ZonedDateTime.now(ZoneId.systemDefault());
            known = new Kept(
                    ledger.usage().totals(UsagePeriod.parse(since, until, now), now), EventLoop.now() + FRESH_MILLIS);
            kept.put(edges, known);
        }
        return known.totals();
    }

    /** The favors traded with each lab, including those that have been removed. */
    public Map<LabId, LabAccount> favors() {
        return ledger.storedAccounts();
    }

    public MemberDirectory members() {
        return members.with(tables -> new MemberDirectory(self, tables));
    }

    @Override
    public void close() {
        ledger.close();
    }
}
