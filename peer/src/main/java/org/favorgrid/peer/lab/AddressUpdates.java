package org.favorgrid.peer.lab;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;

/** Decides what a peer tells its own workers and users of where to find it. */
final class AddressUpdates {
    private AddressUpdates() {}

    /** Members are sent only to labs that the operator has accepted and that need no relay, and to the same ones each time. */
    static AddressUpdate of(
            List<Address> own, Collection<KnownLabTable.Lab> labs, Function<LabId, Optional<LabContact>> contacts) {
        return new AddressUpdate(
                own,
                labs.stream()
                        .filter(KnownLabTable.Lab::isAccepted)
                        .map(KnownLabTable.Lab::id)
                        .sorted(Comparator.comparing(LabId::hex))
                        .flatMap(lab -> contacts
                                .apply(lab)
                                .filter(contact -> contact.relays().isEmpty())
                                .map(contact -> new AddressUpdate.OtherLab(lab, contact.addresses()))
                                .stream())
                        .limit(AddressUpdate.MAX_OTHER_LABS)
                        .toList());
    }
}
