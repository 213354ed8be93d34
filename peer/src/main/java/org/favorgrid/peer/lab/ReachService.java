package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import org.favorgrid.peer.members.InvitationTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.reach.LabProbe;
import org.favorgrid.peer.reach.LabRoutes;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.reach.RelayKeeper;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Json;
import org.favorgrid.transport.link.LinkServer;
import org.favorgrid.transport.relay.RelayRegistration;
import org.favorgrid.transport.relay.RelayService;

/** The parts by which a running peer and the other labs reach each other. It reports on them to the pages and the operator. */
record ReachService(LabRoutes routes, LabDialers dialers, RelayKeeper keeper, RelayService relay) {
    static final String REPORT = "report-reach";
    static final String PROBE = "probe-labs";

    /** The peer itself probes for {@code favor doctor}, since an operator's shell may have another proxy than the peer. */
    void start(LinkServer server, ScheduledExecutorService timer) {
        keeper.start(timer);
        server.offerToOperator(
                REPORT,
                (lab, request, answer) -> answer.write(Json.line(report()).getBytes(UTF_8)));
        server.offerToOperator(
                PROBE,
                (lab, request, answer) ->
                        answer.write(Json.line(LabProbe.all(routes)).getBytes(UTF_8)));
    }

    void close() {
        keeper.close();
        dialers.close();
    }

    /** Follows a change of the members or the invitations. */
    void reload(MemberDatabase database) {
        relay.expelUnwelcome();
        keeper.invitations(database.with(tables -> tables.invitations().all()).stream()
                .filter(issued -> issued.role() == Role.PEER && !issued.withdrawn())
                .sorted(Comparator.comparing(InvitationTable.Issued::expires).reversed())
                .limit(RelayRegistration.MAX_INVITATIONS)
                .map(InvitationTable.Issued::id)
                .toList());
    }

    ReachReport report() {
        Map<String, ReachReport.Way> labs = new HashMap<>();
        for (LabId lab : routes.labs()) {
            dialers.wayTo(lab).or(() -> routes.expectedWay(lab)).ifPresent(way -> labs.put(lab.hex(), way));
        }
        RelayService.Load load = relay.load();
        return new ReachReport(
                keeper.way(),
                keeper.isCutOff(),
                new ReachReport.Relaying(load.labs(), load.maxLabs(), load.connections(), load.bytes()),
                labs);
    }
}
