package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The archive and the package, unpacked and run by someone who is not root and cannot write to them. */
@EnabledIfEnvironmentVariable(named = InstalledIT.RELEASE, matches = ".+", disabledReason = "-Dquick makes neither")
class InstalledIT {
    static final String RELEASE = "FAVOR_TEST_RELEASE";

    private static final Path TARGET = Rig.CHECKOUT.resolve("cli/target");

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void theArchiveRunsAJobOnEachJdkFromAClassArchiveThatFitsIt() throws IOException {
        Path prefix = unpack("opt", "tar -xzf %s/favorgrid-%s.tar.gz --strip-components=1");
        Machine user = user("ana");
        Path loaded = user.file("classes.log");
        user.with("FAVOR_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + loaded + "::filecount=0");

        for (Path jdk : jdks()) {
            runsAJob(user, prefix, jdk);
            assertThat(Files.readAllLines(loaded))
                    .filteredOn(line -> line.contains(" org.favorgrid.cli.Main "))
                    .singleElement()
                    .asString()
                    .contains("shared objects file");
        }
    }

    @Test
    void thePackageRunsAJobOnEachJdkForAUserWithNoHomeAndBringsItsManual() throws IOException {
        Path prefix =
                unpack("with space", "dpkg-deb -x %s/favorgrid_%s_all.deb .").resolve("usr");
        Machine user = user("bo").with("HOME", "/nonexistent");

        for (Path jdk : jdks()) {
            runsAJob(user, prefix, jdk);
        }

        String completed = user.bash("""
                . %s/share/bash-completion/completions/favor
                COMP_LINE='favor peer ba' COMP_WORDS=(favor peer ba) COMP_CWORD=2
                _complete_favor; echo "${COMPREPLY[@]}"
                """.formatted(prefix)).succeeds().out();
        assertThat(completed).isEqualTo("backup\n");
        assertThat(user.bash("zcat " + prefix + "/share/man/man1/favor-peer-restore.1.gz")
                        .succeeds()
                        .out())
                .contains(".TH FAVOR-PEER-RESTORE 1", "\\-\\-keep\\-invitations");
    }

    private static void runsAJob(Machine user, Path prefix, Path jdk) throws IOException {
        Files.deleteIfExists(user.file("sorted"));
        Running run = user.with("JAVA_HOME", jdk.toString())
                .bash("((EUID)) || as='setpriv --reuid=65534 --regid=65534 --clear-groups'; exec $as " + prefix
                        + "/bin/favor run tasks.txt")
                .succeeds();
        assertThat(user.read("sorted")).isEqualTo("a\nb\n");
        assertThat(run.out()).matches("[1-9][0-9]*\n");
        assertThat(run.err().lines())
                .as("no warning on " + jdk)
                .allMatch(line -> line.matches("(Planning:|Waiting:|tasks|Job) .*"));
    }

    private Path unpack(String folder, String command) throws IOException {
        Machine installer = rig.machine(folder);
        installer
                .bash("umask 022; " + command.formatted(Texts.quoted(TARGET.toString()), System.getenv(RELEASE))
                        + " && chmod -R a+rX,a-w .")
                .succeeds();
        FileTrees.setMode(rig.root(), 0755);
        return Files.createSymbolicLink(rig.root().resolve("prefix"), installer.folder);
    }

    private Machine user(String name) throws IOException {
        Machine user = rig.machine(name);
        user.write("words", "b\na\n");
        user.write("tasks.txt", "sort words > sorted\nid -u\n");
        user.bash("mkdir \"$FAVOR_HOME\"; ((EUID)) || chown -R 65534:65534 . \"$FAVOR_HOME\"")
                .succeeds();
        return user.with("HOME", user.home.toString()).with("XDG_CACHE_HOME", "");
    }

    /** Those of release 17 or later where Debian keeps them, or else the one that runs this test. */
    private static Set<Path> jdks() throws IOException {
        Set<Path> found = new TreeSet<>();
        Path usual = Path.of("/usr/lib/jvm");
        for (Path jdk : Files.isDirectory(usual) ? FileTrees.children(usual) : List.<Path>of()) {
            Path release = jdk.resolve("release");
            if (Files.exists(release)
                    && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(1[7-9]|[2-9][0-9]).*")) {
                found.add(jdk.toRealPath());
            }
        }
        return found.isEmpty() ? Set.of(Path.of(System.getProperty("java.home"))) : found;
    }
}
