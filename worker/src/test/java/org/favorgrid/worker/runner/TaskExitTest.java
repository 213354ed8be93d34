package org.favorgrid.worker.runner;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TaskExitTest {
    @Test
    void eachSystemsStatusesAreExplainedInItsOwnTerms() {
        assertThat(TaskExit.describe(139, false)).isEqualTo("exit 139 (SIGSEGV)");
        assertThat(TaskExit.describe(139, true)).isEqualTo("exit 139");
        assertThat(TaskExit.describe(9009, true)).isEqualTo("exit 9009 (command not found)");
        assertThat(TaskExit.describe(0xC0000135, true)).isEqualTo("exit 0xC0000135 (a DLL that it needs is missing)");
        assertThat(TaskExit.describe(-1, true)).isEqualTo("exit -1");
    }
}
