package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.favorgrid.cli.rig.DocExample;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ParallelIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void theExamplesPrintWhatThePageSays() throws IOException {
        Running shell = rig.machine("ana")
                .withFavorOnPath()
                .bash("set -e\n" + DocExample.of("parallel.md", "Examples", "sh"))
                .succeeds();

        assertThat(shell.out()).isEqualTo(DocExample.of("parallel.md", "Examples", "text"));
        assertThat(shell.err()).isEmpty();
    }

    @Test
    void refusesAnotherOptionWithGnuParallelsStatusForErrors() throws IOException {
        Running refused = rig.machine("ana").favor("parallel", "--line-buffer", "echo", ":::", "a");

        assertThat(refused.exits(255).err()).contains("--line-buffer is not an option");
    }
}
