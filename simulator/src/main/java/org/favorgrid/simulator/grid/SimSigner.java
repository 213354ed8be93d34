package org.favorgrid.simulator.grid;

import java.util.IdentityHashMap;
import java.util.List;
import org.favorgrid.peer.overlay.GridSigner;
import org.favorgrid.peer.overlay.KnownContact;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.LoadReport;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.protocol.WorkerSummary;

/** Stands in for a lab's key. A simulated contact is only a token of a real one's size, which the grid can look up. */
record SimSigner(LabId lab, IdentityHashMap<SignedContact, KnownContact> issued) implements GridSigner {
    private static final Bytes CONTACT = new Bytes(new byte[2048]);

    @Override
    public KnownContact sign(ContactVersion version, LabContact contact, WorkerSummary workers) {
        var known = new KnownContact(lab, List.of(), version, contact, workers, new SignedContact(CONTACT));
        issued.put(known.signed(), known);
        return known;
    }

    @Override
    public LoadReport sign(ContactVersion version, LabLoad load) {
        return new LoadReport(lab, version, load, Bytes.NONE);
    }

    @Override
    public boolean isAuthentic(LoadReport report) {
        return true;
    }
}
