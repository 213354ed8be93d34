package org.favorgrid.peer.overlay;

import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.LoadReport;
import org.favorgrid.protocol.WorkerSummary;

/** Signs what this lab tells the grid, and checks other labs' reports. It only computes. */
public interface GridSigner {
    KnownContact sign(ContactVersion version, LabContact contact, WorkerSummary workers);

    LoadReport sign(ContactVersion version, LabLoad load);

    /** Is asked only about a lab whose contact is known. */
    boolean isAuthentic(LoadReport report);
}
