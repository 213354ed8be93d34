package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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

/** The archives and the packages, unpacked and run by someone who is not root. */
@EnabledIfEnvironmentVariable(named = InstalledIT.RELEASE, matches = ".+", disabledReason = "-Dquick makes none")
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

    @Test
    void theArchiveWithItsOwnJavaRunsFromAHomeFolderAndSavesItsClassesOnceForAllUsers() throws IOException {
        String release = "favorgrid-" + System.getenv(RELEASE);
        Path archive = TARGET.resolve(
                release + "-linux-" + System.getProperty("os.arch").replace("amd64", "x86_64") + ".tar.gz");
        assumeTrue(Files.exists(archive), "no JDK here is portable");
        Machine owner = user("ana");
        owner.bash("tar -xzf " + Texts.quoted(archive.toString()) + " && { ((EUID)) || chown -R 65534:65534 .; }")
                .succeeds();
        FileTrees.setMode(rig.root(), 0755);
        Path prefix = owner.file(release);

        runsAJob(owner, prefix, Path.of("/nonexistent"));

        Machine other = rig.machine("bo");
        other.with("HOME", other.folder.toString())
                .with("FAVOR_JAVA_OPTS", "-Xlog:class+load")
                .with("XDG_CACHE_HOME", "");
        assertThat(other.bash("exec " + prefix + "/bin/favor --version")
                        .succeeds()
                        .out())
                .contains("org.favorgrid.cli.Main source: shared objects file");
        assertThat(FileTrees.children(other.folder)).isEmpty();
        assertThat(owner.home.resolve(".cache/favor")).doesNotExist();
    }

    @Test
    void thePackageLinksItsAppArmorProfileOnlyWhereAppArmorCanReadIt() throws IOException {
        Machine system = rig.machine("system");
        system.with("DPKG_ROOT", system.folder.toString())
                .bash(
                        "deb=%s/favorgrid_%s_all.deb; dpkg-deb -e $deb; dpkg-deb --fsys-tarfile $deb | tar -x ./usr/share/favorgrid"
                                .formatted(Texts.quoted(TARGET.toString()), System.getenv(RELEASE)))
                .succeeds();
        Path link = system.file("etc/apparmor.d/favorgrid");

        system.write("etc/apparmor.d/abi/3.0", "");
        system.bash("DEBIAN/postinst triggered").succeeds();
        assertThat(Files.isSymbolicLink(link)).isFalse();

        system.write("etc/apparmor.d/abi/4.0", "");
        system.bash("DEBIAN/postinst triggered").succeeds();
        assertThat(system.read("." + Files.readSymbolicLink(link)))
                .contains("profile favorgrid \"/usr/bin/favor\"", "userns,");

        system.bash("DEBIAN/prerm remove").succeeds();
        assertThat(Files.isSymbolicLink(link)).isFalse();
    }

    @Test
    void theRpmHasTheSameProgramAndOwnsNoneOfTheSystemsFolders() throws IOException {
        Path rpm = TARGET.resolve("favorgrid-" + System.getenv(RELEASE).replace('-', '~') + "-1.noarch.rpm");
        assumeTrue(Files.exists(rpm), "rpmbuild is not installed");
        Machine system = rig.machine("system");
        String query = "rpm --dbpath \"$PWD\" -qp " + Texts.quoted(rpm.toString());

        String files = system.bash(query + " --qf '[%{FILENAMES} %{FILEMODES:perms} %{FILEDIGESTS}\\n]'")
                .succeeds()
                .out();

        String launcher = system.bash("sha256sum <" + Texts.quoted(Rig.CHECKOUT + "/favor"))
                .succeeds()
                .out();
        assertThat(files)
                .contains("/usr/bin/favor -rwxr-xr-x " + launcher.substring(0, 64))
                .contains("/usr/lib/favorgrid/favor.jar -rw-r--r--", "/usr/lib/systemd/system/favor-worker.service ");
        assertThat(files.lines()).allMatch(line -> line.contains("favor"));
        assertThat(system.bash(query + " --requires").succeeds().out()).contains("java-17-headless", "bash >= 4.4");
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
