package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.LoadReport;

/** Signs a lab's reports of its load with the lab's key, and checks other labs' reports. */
public final class LoadSignatures {
    private static final String PURPOSE = "load";

    private LoadSignatures() {}

    public static LoadReport sign(LabAuthority authority, ContactVersion version, LabLoad load) {
        return new LoadReport(
                authority.lab().id(),
                version,
                load,
                new Bytes(Signatures.sign(authority.privateKey(), PURPOSE, signedPart(version, load))));
    }

    public static boolean isSignedBy(LabChain lab, LoadReport report) {
        return Signatures.isValid(
                report.signature().array(), lab.key(), PURPOSE, signedPart(report.version(), report.load()));
    }

    /** Not the encoding that links use, which differs between releases. This must never change. */
    private static byte[] signedPart(ContactVersion version, LabLoad load) {
        LabActivity activity = load.activity();
        List<Object> words = new ArrayList<>(List.of(version.epoch(), version.counter()));
        words.addAll(List.of(load.slotsOffered(), load.slotsIdle(), load.slotsYielding(), load.slotsWanted()));
        words.addAll(List.of(activity.workers(), activity.slots(), activity.slotsBusy()));
        activity.loans().forEach(loan -> words.addAll(List.of(loan.borrower().hex(), loan.slots())));
        return words.stream()
                .map(Object::toString)
                .collect(Collectors.joining(" "))
                .getBytes(UTF_8);
    }
}
