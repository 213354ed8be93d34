package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The lab's queue, through the commands of its users and its operator, on a peer that serves no pages. */
class QueueIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aJobHasOneIdAndIsHeldAcrossARestartAndCancelledWhileItsBrokerIsAway() throws IOException {
        Lab alpha = rig.lab("alpha");
        Machine ana = alpha.user("ana");
        Machine operator = alpha.operator;
        var sleepers = new Sleepers();
        alpha.worker("w1", 1);
        Running run = ana.run(sleepers.one());
        sleepers.await(1);
        String id = ana.awaitJob(status -> status.running() == 1).id();

        assertThat(operator.favor("hold", id).exits(2).err()).contains("you have no job " + id);
        ana.favor("priority", "tasks", "-5").succeeds();
        operator.favor("peer", "hold", id).succeeds();
        sleepers.await(0);
        alpha.restart();
        assertThat(ana.favor("release", ana.job().name()).exits(2).err()).contains("held by the lab's operator");
        ana.awaitJob(status -> status.reason().contains("favor peer release " + id));
        JsonNode listed = operator.json("peer", "jobs", "--json").get(0);
        assertThat(Stream.of("id", "user", "name", "kind", "state", "priority")
                        .map(key -> listed.get(key).asText()))
                .containsExactly(id, "ana", "tasks", "attached", "held", "-5");

        operator.favor("peer", "release", "ana/" + id).succeeds();
        sleepers.await(1);
        run.kill();
        operator.favor("peer", "cancel", id).succeeds();
        sleepers.await(0);
        assertThat(operator.favor("peer", "changes").succeeds().out())
                .contains("held job " + id, "released job " + id, "cancelled job " + id + " (tasks) of ana");
    }
}
