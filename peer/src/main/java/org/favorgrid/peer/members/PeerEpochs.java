package org.favorgrid.peer.members;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Address;
import org.favorgrid.store.Database;

/**
 * The peer's epoch, which rises with each start, and the record of its last restore from a backup. If two copies of a
 * peer run at once, the one with the lower epoch must stop.
 */
public final class PeerEpochs {
    /** How long the former address is tried. A broken machine may be mended by then, or its address given away. */
    private static final Duration PREDECESSOR_LIFE = Duration.ofDays(30);

    private final Database database;

    PeerEpochs(Database database) {
        this.database = database;
    }

    public long nextEpoch() {
        database.update("UPDATE lineage SET epoch = epoch + 1");
        return database.number("SELECT epoch FROM lineage");
    }

    /**
     * Makes this the latest copy, by raising its epoch to the time in milliseconds. Other copies may have started since
     * the backup, but none has started once a millisecond.
     */
    void restored(Address former, Instant now) {
        database.update(
                "UPDATE lineage SET epoch = max(epoch, ?1), restored = ?1, predecessor = ?2, successor = NULL, unconfirmed = 1",
                now.toEpochMilli(),
                former.toString());
    }

    /** Where the copy that was backed up may still run, and has to be told of this one. */
    public Optional<Address> predecessor(Instant now) {
        return database.find(
                "SELECT predecessor FROM lineage WHERE restored > ?",
                row -> Address.parse(row.getString(1)),
                now.minus(PREDECESSOR_LIFE).toEpochMilli());
    }

    public void succeededBy(Address later) {
        database.update("UPDATE lineage SET successor = ?", later.toString());
    }

    public boolean isConfirmed() {
        return database.number("SELECT unconfirmed FROM lineage") == 0;
    }

    public void confirm() {
        database.update("UPDATE lineage SET unconfirmed = 0");
    }

    /** Throws if this copy may not run: a later one has been heard, or it was restored and its members have not been confirmed. */
    public void requireMayRun() {
        if (!isConfirmed()) {
            throw new FavorException(
                    "this lab was restored from a backup, which may list members that were removed later. Its peer admits nobody until you have looked through them with `favor peer confirm`.");
        }
        database.find("SELECT successor FROM lineage WHERE successor IS NOT NULL", row -> row.getString(1))
                .ifPresent(later -> {
                    throw new FavorException(
                            "a restored copy of this lab's peer has taken over, at " + later
                                    + ", so this one must not run. To come back here, stop that one, back it up and restore that.");
                });
    }
}
