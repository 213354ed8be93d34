package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.rig.Account;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The favor command on systems unlike the one that builds it. {@code packaging/old-system} goes further. */
class OtherSystemsIT {
    private static final String FAVOR = Texts.quoted(Account.CHECKOUT + "/favor");

    @RegisterExtension
    final Rig rig = new Rig().unprivileged();

    @Test
    void aJobFolderIsMountedOnALoginNodeWithAnOldKernelFewAddressesAndASitesJavaOptions() throws IOException {
        assumeTrue(Account.canHaveFuse());
        Machine user = rig.machine("user");
        user.write(
                "tasks.txt", "grep -q ' fuse favor ' /proc/self/mountinfo && echo \"mounted ${MALLOC_ARENA_MAX-}\"\n");
        // So that the class archive, which all tests share, is not made under these limits.
        user.favor("--version").succeeds();

        String out = user.with("JAVA_TOOL_OPTIONS", "-XX:+UseParallelGC -Xmx48m")
                .bash("ulimit -v 1000000; exec strace -f --seccomp-bpf -o /dev/null -e trace=pidfd_open"
                        + " -e inject=pidfd_open:error=ENOSYS " + FAVOR + " run tasks.txt")
                .succeeds()
                .out();

        assertThat(out).isEqualTo("mounted \n");
    }

    @Test
    void aJobRunsWithoutNamespacesWhereSetprivIsOfNoUse() throws IOException {
        Machine user = rig.machine("user").withoutNamespaces();
        user.write("tasks.txt", "echo ran\n");
        script(user, "bin/setpriv", "exit 1");

        assertThat(user.bash("PATH=$PWD/bin:$PATH exec " + FAVOR + " run tasks.txt")
                        .succeeds()
                        .out())
                .isEqualTo("ran\n");
    }

    @Test
    void aBubblewrapThatFailsWithoutAWordIsExplainedByItsStatus() throws IOException {
        Machine user = rig.machine("user");
        user.write("tasks.txt", "stat -f -c %T .\n");
        script(user, "bin/bwrap", "exit 159");

        var run = user.bash("PATH=$PWD/bin:$PATH exec " + FAVOR + " run tasks.txt")
                .succeeds();

        assertThat(run.err()).contains("bubblewrap does not work here (it exits with status 159 and no message)");
        assertThat(run.out()).isNotBlank().doesNotContain("fuse");
    }

    @Test
    void macOsIsToldThatItIsNotSupported() throws IOException {
        assertThat(rig.machine("user")
                        .with("OSTYPE", "darwin23")
                        .favor("--version")
                        .exits(2)
                        .err())
                .startsWith("favor: macOS is not supported");
    }

    @Test
    void tooFewAddressesAreRefusedWithWhatIsNeeded() throws IOException {
        assertThat(rig.machine("user")
                        .bash("ulimit -v 500000; " + FAVOR + " --version")
                        .exits(2)
                        .err())
                .contains("`ulimit -v` allows 500000 KiB", "needs 1000000");
    }

    @Test
    void anOldDefaultJavaIsPassedOverForALaterOneAndWithoutOneTheRemedyIsNamed() throws IOException {
        Machine user = rig.machine("user");
        user.write("prefix/lib/favorgrid/favor.jar", "");
        script(user, "jvm/java-11/bin/java", "echo eleven");
        user.write("jvm/java-11/release", "JAVA_VERSION=\"11.0.2\"\n");
        String installed = "install -D " + FAVOR + " prefix/bin/favor; JAVA_HOME=$PWD/jvm/java-11"
                + " bwrap --dev-bind / / --bind jvm /usr/lib/jvm prefix/bin/favor --version";
        assumeTrue(Path.of("/usr/lib/jvm").toFile().isDirectory());

        assertThat(user.bash(installed).exits(2).err())
                .contains("needs Java 17 or later", "dnf install java-17", "the archive that brings its own");

        script(user, "jvm/java-21/bin/java", "echo twenty-one");
        user.write("jvm/java-21/release", "JAVA_VERSION=\"21.0.2\"\n");
        assertThat(user.bash(installed).succeeds().out()).isEqualTo("twenty-one\n");
    }

    @Test
    void theDoctorPrintsTheAppArmorProfileOfThisCopy() throws IOException {
        assertThat(rig.machine("user").favor("doctor", "--apparmor").succeeds().out())
                .containsPattern("profile favorgrid-\\p{XDigit}+ \"/.*/favor\" flags=\\(unconfined\\) \\{\n  userns,");
    }

    private static void script(Machine user, String path, String line) throws IOException {
        FileTrees.setMode(user.write(path, "#!/bin/sh\n" + line + "\n"), 0755);
    }
}
