package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.jobspec.shell.ShellReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetupLineCheckTest {
    private static final String LAUNCHER =
            "__favor_fault() { echo \"$1\"; }; __favor_ran() { return $2; }; __favor_cd() { return $2; }; (eval \"$1\")";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            export MODE=x | source e && echo work | python3 m.py
            cd / | source e && echo work | pwd
            N=1 | . ./e; echo work | echo $N
            sort() { :; } | source e && echo work | sort
            export MODE=x | 'source e || exit; echo work' | make
            export MODE=x | eval "$(cat e)"; exec echo work | make
            export MODE=x | source e && echo work | export A=1; make
            export MODE=x | source e && echo work | source e && make ~ make
            export MODE=x | source /dev/null; source e; echo work | source /dev/null; make
            : | export A=1; echo work | export B=1; make
            """)
    void aSetUpThatALaterLineLacksFailsBeforeTheWork(String file, String line, String later)
            throws IOException, InterruptedException {
        assertThat(output("", file, line, later)).contains("--setup").doesNotContain("work");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            export MODE=x | source e && echo work | . e; make ~ ( source e && make )
            export MODE=x | source e && echo work | source other && make
            set -eu; N=1; f() { :; } | source e && echo work | echo $RANDOM $M
            export MODE=x | eval :; ( source e; echo work ) | make
            false | 'source e || echo work' | make
            : | source e; cd /; cd "$OLDPWD"; echo work | make
            : | export A=1; echo work | export A=2; make
            """)
    void aSetUpThatNoLaterLineLacksPasses(String file, String line, String later)
            throws IOException, InterruptedException {
        assertThat(output("", file, line, later)).isEqualTo("work\n");
    }

    @Test
    void theLineMayStayAsItIsOnceTheSetupDoesTheSame() throws IOException, InterruptedException {
        assertThat(output("source e", "PATH=/x:$PATH", "source e && echo work", "make"))
                .isEqualTo("work\n");
    }

    /** A tilde stands between the later lines. */
    private String output(String setup, String file, String line, String later)
            throws IOException, InterruptedException {
        Files.writeString(folder.resolve("e"), file);
        String prelude = new SetupLineCheck(setup)
                .prelude(
                        ShellReader.read(setup, line, name -> Optional.empty()).conduct(),
                        List.of(later.split("~", -1)));
        String script =
                ShellReader.read(setup, prelude, line, name -> Optional.empty()).script();
        Process bash = new ProcessBuilder("bash", "-c", LAUNCHER, "bash", script)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(bash.getInputStream().readAllBytes(), UTF_8);
        bash.waitFor();
        return output;
    }
}
