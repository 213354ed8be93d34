package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.List;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real protein searches against a shared database give the same bytes wherever they run. */
class BlastIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void hitsEqualBashsOnOneMachineInALabAndOnAnotherLabsWorkers() throws IOException {
        Machine reference = rig.machine("reference");
        assumeTrue(
                reference.bash("dpkg -s ncbi-blast+ mmseqs2-examples").exitStatus() == 0,
                "BLAST and its sample data are not installed");
        reference.bash(Rig.CHECKOUT.resolve("examples/blast.sh") + " . 6").succeeds();
        Lab alpha = rig.lab("alpha");
        alpha.worker("w1", 2);
        Lab beta = alpha.inviteLab("beta");
        List<Machine> users = List.of(rig.machine("alone"), alpha.operator, beta.operator);
        for (Machine user : users) {
            user.bash("cp -a " + reference.folder + "/. .").succeeds();
        }
        reference.bash("bash tasks.txt").succeeds();
        assertThat(reference.read("hits/001.tsv")).isNotEmpty();

        for (Machine user : users) {
            // Only another lab needs to be told what `-db db/proteins` means.
            (user.equals(beta.operator) ? user.again("-i", "db") : user.again()).succeeds();
            assertThat(user.tree()).isEqualTo(reference.tree());
        }

        assertThat(beta.operator.status().get("resultsByLab")).hasToString("{\"alpha\":6}");
        assertThat(beta.about("alpha").get("balance").asDouble()).isPositive();
        assertThat(alpha.about("beta").get("given").asDouble()).isPositive();
    }
}
