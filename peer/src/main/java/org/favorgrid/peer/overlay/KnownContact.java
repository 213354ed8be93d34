package org.favorgrid.peer.overlay;

import java.util.List;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.protocol.WorkerSummary;

/**
 * A lab's signed contact, whose signature the caller has checked, with what it says.
 *
 * @param inviters the labs through which it joined, nearest first
 */
public record KnownContact(
        LabId lab,
        List<LabId> inviters,
        ContactVersion version,
        LabContact contact,
        WorkerSummary workers,
        SignedContact signed) {}
