package org.favorgrid.web.snapshot;

import java.util.Map;
import java.util.stream.Collectors;
import org.favorgrid.peer.lab.LabRelation;
import org.favorgrid.peer.lab.WorkerDirectory;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;

/**
 * What the member database adds to the peer's view: the members that are not connected, the numbers that stand for
 * members' names, and what the operator has set for them.
 */
record MemberSnapshot(
        WorkerDirectory directory,
        Map<String, Integer> workers,
        Map<String, Integer> users,
        Map<LabId, String> labs,
        Map<LabId, LabRelation> relations,
        HomeOnlyRule homeOnly,
        Map<String, LabRules.Placement> placements,
        Map<String, LabRules.Allowance> allowances) {

    static MemberSnapshot of(String lab, PeerView view, MemberDatabase.Tables tables) {
        return new MemberSnapshot(
                WorkerDirectory.of(
                        lab, view.workers().stream().map(WorkerView::status).toList(), tables),
                tables.members().numbers(Role.WORKER),
                tables.members().numbers(Role.USER),
                tables.labs().all().stream().collect(Collectors.toMap(KnownLabTable.Lab::id, KnownLabTable.Lab::name)),
                LabRelation.byId(
                        tables, view.labs().stream().map(PeerView.Lab::status).toList()),
                tables.consent().homeOnly(),
                tables.controls().placements(),
                tables.controls().allowances());
    }
}
