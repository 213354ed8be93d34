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

/** A lab's accounts, audit log and keys, through the operator's commands. */
class AccountsIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aUsersHistoryOutlastsTheirKeyTheirRemovalAndThePeer() throws IOException {
        Lab alpha = rig.lab("alpha");
        alpha.worker("w1", 2);
        Machine ana = alpha.user("ana");
        alpha.operator.favor("peer", "users", "ana", "--group", "optics").succeeds();
        ana.run("sleep 0.5; echo a | cat\nsleep 0.5; false\n", "--retries", "0").exits(1);
        assertThat(alpha.operator.json("peer", "audit", "--json").findValuesAsText("command"))
                .containsExactlyInAnyOrder("sleep 0.5; echo a | cat", "sleep 0.5; false");

        var sleepers = new Sleepers();
        Running waiting = ana.run(sleepers.one() + "\n");
        sleepers.await(1);
        String key = alpha.operator
                .json("peer", "keys", "ana", "--json")
                .at("/0/key")
                .asText();
        alpha.operator.favor("peer", "revoke", key).succeeds();
        assertThat(waiting.exits(1).err()).contains("was revoked");

        alpha.operator.favor("peer", "remove", "user", "ana").succeeds();
        alpha.peer.kill();
        JsonNode rows = alpha.operator.json("peer", "usage", "--by", "group,user", "--since", "1h", "--json");

        assertThat(rows).hasSize(1);
        JsonNode row = rows.get(0);
        assertThat(Stream.of("group", "user", "tasks", "removed")
                        .map(column -> row.get(column).asText()))
                .containsExactly("optics", "ana", "1", "true");
        assertThat(row.get("wasted_core_hours").asDouble())
                .isPositive()
                .isLessThan(row.get("core_hours").asDouble());
    }
}
