package org.favorgrid.peer.overlay;

import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LoadReport;
import org.jspecify.annotations.Nullable;

/** What a peer knows of one lab, which may be its own. */
final class DirectoryEntry {
    final LabId id;

    /** Its latest signed contact. A lab that was only introduced has none. */
    @Nullable
    KnownContact contact;

    /** Its latest report, which is kept after it has expired so that it cannot be replayed. */
    @Nullable
    LoadReport report;

    /** When the report was made, on this peer's clock. */
    long reportedAt;

    /** Whether the report still shows that the lab is online. */
    boolean heard;

    /** Whether this lab's operator has given it a grant. */
    boolean accepted;

    DirectoryEntry(LabId id) {
        this.id = id;
    }

    ContactVersion version() {
        return contact == null ? ContactVersion.NONE : contact.version();
    }

    List<LabId> inviters() {
        return contact == null ? List.of() : contact.inviters();
    }

    /** Whether it has said that it cannot be dialled. */
    boolean needsRelay() {
        return contact != null && !contact.contact().relays().isEmpty();
    }

    /** Mixes its id with a number. All peers get the same result. */
    long hashWith(long number) {
        return new SplittableRandom(HexFormat.fromHexDigitsToLong(id.hex(), 0, 16) ^ number).nextLong();
    }
}
