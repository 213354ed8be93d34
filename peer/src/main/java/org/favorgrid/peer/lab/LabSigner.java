package org.favorgrid.peer.lab;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.LoadSignatures;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.overlay.GridSigner;
import org.favorgrid.peer.overlay.KnownContact;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.LoadReport;
import org.favorgrid.protocol.WorkerSummary;

/** Signs with the lab's key, and checks each report against the key in its lab's contact. */
record LabSigner(LabAuthority authority, Map<LabId, VerifiedContact> contacts) implements GridSigner {
    static KnownContact known(VerifiedContact verified) {
        LabChain lab = verified.lab();
        return new KnownContact(
                lab.id(),
                lab.inviters(),
                verified.version(),
                verified.contact(),
                verified.workers(),
                verified.signed());
    }

    @Override
    public KnownContact sign(ContactVersion version, LabContact contact, WorkerSummary workers) {
        return known(VerifiedContact.sign(authority, version, contact, workers));
    }

    @Override
    public LoadReport sign(ContactVersion version, LabLoad load) {
        return LoadSignatures.sign(authority, version, load);
    }

    @Override
    public boolean isAuthentic(LoadReport report) {
        return LoadSignatures.isSignedBy(
                requireNonNull(contacts.get(report.lab())).lab(), report);
    }
}
