package org.favorgrid.cli.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.favorgrid.jobspec.shell.ShellReader;
import org.junit.jupiter.api.Test;

class AuditCommandTest {
    @Test
    void theSetupAndTheEngineStayVisibleWithoutTheirChecks() {
        String script = ShellReader.read("cd sub; ./prepare", "./a | ./b", name -> Optional.empty())
                .script();

        assertThat(AuditCommand.asWritten(script)).isEqualTo("[setup: cd sub; ./prepare] ./a | ./b");
        assertThat(AuditCommand.asWritten(script + " <<< it's data"))
                .isEqualTo("[setup: cd sub; ./prepare] ./a | ./b <<< it's data");
    }

    @Test
    void aScriptThatFavorGridWouldNotHaveWrittenIsShownExactly() {
        String script = "{ ls; __favor_ran \"$(./other)\" $?; }; true";

        assertThat(AuditCommand.asWritten(script)).isEqualTo(script);
    }
}
