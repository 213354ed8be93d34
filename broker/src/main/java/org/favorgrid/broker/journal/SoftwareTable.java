package org.favorgrid.broker.journal;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.store.Database;

/** The journal's record of the software that each run gave its tasks, by the image of their task group. */
public final class SoftwareTable {
    /**
     * The software of the task groups that have one image, or none.
     *
     * @param forOwnLab an encoded description, as is the one for other labs
     * @param whyHomeOnly completes "the job", or is empty if other labs may run the tasks
     * @param withheld the paths without which other labs run them
     */
    public record Entry(Bytes forOwnLab, Bytes forOtherLabs, String whyHomeOnly, List<String> withheld) {}

    private static final String THIS_RUN = "(SELECT run FROM job)";

    private final Database database;

    SoftwareTable(Database database) {
        this.database = database;
    }

    /** Whether no run since the job started afresh has had software. */
    public boolean isEmpty() {
        return database.number("SELECT EXISTS (SELECT 1 FROM software)") == 0;
    }

    /** Records software of this run. The digest is the image's, or nothing. */
    public void add(String image, String digest, Set<Long> contents, Entry entry) {
        ByteBuffer hashes = ByteBuffer.allocate(Long.BYTES * contents.size());
        contents.forEach(hashes::putLong);
        database.update("UPDATE software SET for_own_lab = NULL, for_other_labs = NULL WHERE run < " + THIS_RUN);
        database.update(
                "REPLACE INTO software VALUES (" + THIS_RUN + ", ?, ?, ?, ?, ?, ?, ?)",
                image,
                digest,
                hashes.array(),
                entry.forOwnLab().array(),
                entry.forOtherLabs().array(),
                entry.whyHomeOnly(),
                ColumnEncoding.join(entry.withheld()));
    }

    /** Makes this run take the digest for an image, which a journal on another machine got for it. */
    public void pin(String image, String digest) {
        add(image, digest, Set.of(), new Entry(Bytes.NONE, Bytes.NONE, "", List.of()));
    }

    /** This run's software for an image. */
    public Optional<Entry> find(String image) {
        return database.find(
                "SELECT for_own_lab, for_other_labs, why_home_only, withheld FROM software WHERE image = ? AND run = "
                        + THIS_RUN,
                row -> new Entry(
                        new Bytes(row.getBytes(1)),
                        new Bytes(row.getBytes(2)),
                        row.getString(3),
                        ColumnEncoding.split(row.getString(4))),
                image);
    }

    /** The digest that the job last got for this image. */
    public Optional<String> pinnedDigest(String image) {
        return database.find(
                "SELECT digest FROM software WHERE image = ? ORDER BY run DESC LIMIT 1",
                row -> row.getString(1),
                image);
    }

    public Set<Long> contents(int run, String image) {
        Set<Long> contents = new HashSet<>();
        database.find("SELECT contents FROM software WHERE run = ? AND image = ?", row -> row.getBytes(1), run, image)
                .ifPresent(bytes -> {
                    for (ByteBuffer hashes = ByteBuffer.wrap(bytes); hashes.hasRemaining(); ) {
                        contents.add(hashes.getLong());
                    }
                });
        return contents;
    }

    /** Records that the software keeps all of this run's tasks in the own lab, so that no other hears of its end either. */
    public void markHomeOnly() {
        database.update("UPDATE job SET home_only = 1");
    }

    /** Why this run is refused if no worker shares what its commands name. It is empty if they rely on no share. */
    public String ifUnshared() {
        return database.find("SELECT if_unshared FROM job", row -> row.getString(1))
                .orElse("");
    }

    public void setIfUnshared(String refusal) {
        database.update("UPDATE job SET if_unshared = ?", refusal);
    }
}
