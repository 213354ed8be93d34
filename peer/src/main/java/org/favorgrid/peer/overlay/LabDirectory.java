package org.favorgrid.peer.overlay;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabId;
import org.jspecify.annotations.Nullable;

/**
 * The labs that a peer knows, its own included, and a digest by which two peers find the contacts that one lacks.
 *
 * <p>Any member can invite labs at no cost, so the directory has a limit. When it is full and more than half of it
 * joined through one lab, a newcomer from elsewhere takes the place of one of those. So a lab can only crowd out labs
 * that joined through itself.
 */
final class LabDirectory {
    private static final long EPOCH_STRIDE = 1_000_000_007L;

    private final int capacity;
    private final Map<LabId, DirectoryEntry> entries = new LinkedHashMap<>();
    private final long[] digest = new long[Gossip.DIGEST_BUCKETS];

    /** For each lab, how many of those here joined through it. */
    private final Map<LabId, Integer> descendants = new HashMap<>();

    LabDirectory(int capacity) {
        this.capacity = capacity;
    }

    int size() {
        return entries.size();
    }

    boolean isFull() {
        return entries.size() > capacity;
    }

    Collection<DirectoryEntry> all() {
        return entries.values();
    }

    @Nullable
    DirectoryEntry find(LabId id) {
        return entries.get(id);
    }

    DirectoryEntry add(LabId id) {
        return entries.computeIfAbsent(id, DirectoryEntry::new);
    }

    void remove(DirectoryEntry entry) {
        count(entry, -1);
        entries.remove(entry.id);
    }

    void update(DirectoryEntry entry, KnownContact contact) {
        count(entry, -1);
        entry.contact = contact;
        count(entry, 1);
    }

    /** The latest lab that may give up its place to one with these inviters. */
    Optional<DirectoryEntry> crowding(List<LabId> inviters, Predicate<DirectoryEntry> mayGo) {
        return descendants.entrySet().stream()
                .filter(branch -> branch.getValue() > capacity / 2 && !inviters.contains(branch.getKey()))
                .min(Map.Entry.comparingByValue())
                .flatMap(branch -> entries.values().stream()
                        .filter(entry -> entry.inviters().contains(branch.getKey()) && mayGo.test(entry))
                        .reduce((earlier, later) -> later));
    }

    Bytes digest() {
        ByteBuffer bytes = ByteBuffer.allocate(digest.length * Long.BYTES);
        bytes.asLongBuffer().put(digest);
        return new Bytes(bytes.array());
    }

    /** The labs with a contact that the owner of that digest may lack. */
    List<DirectoryEntry> differingFrom(Bytes other) {
        if (other.equals(digest())) {
            return List.of();
        }
        LongBuffer theirs = ByteBuffer.wrap(other.array()).asLongBuffer();
        return entries.values().stream()
                .filter(entry -> entry.contact != null && theirs.get(bucket(entry)) != digest[bucket(entry)])
                .toList();
    }

    /** Adds the entry's contact to the sums, or takes it out of them. */
    private void count(DirectoryEntry entry, int sign) {
        if (entry.contact != null) {
            ContactVersion version = entry.version();
            digest[bucket(entry)] ^= entry.hashWith(version.epoch() * EPOCH_STRIDE + version.counter());
            entry.inviters()
                    .forEach(lab -> descendants.merge(lab, sign, (sum, more) -> sum + more == 0 ? null : sum + more));
        }
    }

    private static int bucket(DirectoryEntry entry) {
        return HexFormat.fromHexDigits(entry.id.hex(), 30, 32) % Gossip.DIGEST_BUCKETS;
    }
}
