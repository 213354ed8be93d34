package org.favorgrid.worker.sandbox;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.SlotFolders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SystemSettingsTest {
    @TempDir
    Path etc;

    @TempDir
    Path scratch;

    @Test
    void redHatsSettingsAreShownAndItsSecretsAreNot() throws IOException {
        make("java/java-17-openjdk/conf", "crypto-policies/back-ends/java.config", "flexiblasrc", "flexiblasrc.d/a");
        make("openmpi-x86_64/a", "redhat-release", "pki/tls/openssl.cnf", "pki/java/cacerts");
        make("pki/tls/private/host.key", "pip.conf", "krb5.keytab", "sssd/sssd.conf", "favor/worker.toml");
        make("authselect/nsswitch.conf");
        Files.createSymbolicLink(etc.resolve("nsswitch.conf"), Path.of("authselect/nsswitch.conf"));
        var settings = new SystemSettings(etc);

        assertThat(settings.list(false))
                .containsOnlyKeys(
                        "/etc/java",
                        "/etc/crypto-policies",
                        "/etc/flexiblasrc",
                        "/etc/flexiblasrc.d",
                        "/etc/openmpi-x86_64",
                        "/etc/redhat-release",
                        "/etc/pki/tls/openssl.cnf",
                        "/etc/nsswitch.conf")
                .containsEntry("/etc/nsswitch.conf", etc.toRealPath().resolve("authselect/nsswitch.conf"));
        assertThat(settings.list(true)).containsKey("/etc/pki/java").hasSize(9);
    }

    @Test
    void aSandboxServesNoMoreTasksOnceSoftwareHasBeenInstalled() throws IOException {
        SandboxLaunch before = launch();
        make("motd");
        assertThat(before.serves().test(OutsidePaths.NONE)).isTrue();

        make("R/Renviron");
        Files.setLastModifiedTime(etc, FileTime.fromMillis(1000));

        assertThat(before.serves().test(OutsidePaths.NONE)).isFalse();
        assertThat(before.builder().command()).doesNotContain("/etc/R");
        assertThat(launch().builder().command()).contains("/etc/R");
    }

    @Test
    void norOnceTheLoadersCacheHasBeenReplaced() throws IOException {
        make("ld.so.cache", "new");
        SandboxLaunch before = launch();

        Files.move(etc.resolve("new"), etc.resolve("ld.so.cache"), ATOMIC_MOVE);

        assertThat(before.serves().test(OutsidePaths.NONE)).isFalse();
    }

    @Test
    void aLinkIntoTheSystemStaysALink() throws IOException {
        Path release = Path.of("/usr/lib/os-release");
        Files.createSymbolicLink(etc.resolve("os-release"), release);

        assertThat(launch().builder().command())
                .containsSequence("--symlink", release.toRealPath().toString(), "/etc/os-release");
    }

    @Test
    void onlyAResolverOnLoopbackGetsAnotherAddress() {
        assertThat(PrivateNetwork.resolverSettings("nameserver 127.0.0.53\nnameserver 192.0.2.1\nsearch lab\n"))
                .isEqualTo("nameserver 169.254.2.3\nnameserver 192.0.2.1\nsearch lab\n");
    }

    private SandboxLaunch launch() throws IOException {
        // Or a change within the same tick of the clock would not show.
        Files.setLastModifiedTime(etc, FileTime.fromMillis(0));
        var system = new SystemMounts(List.of(), List.of(), new SystemSettings(etc));
        return new BubblewrapDriver(system, new SandboxDriver.Abilities(true, true, false, ""), true)
                .launch(new SandboxRequest(
                        SlotFolders.create(scratch),
                        FolderAccess.whole("/home/ana/job"),
                        List.of(),
                        true,
                        TaskLimits.NONE,
                        InstalledSoftware.NONE,
                        OutsidePaths.NONE));
    }

    private void make(String... files) throws IOException {
        for (String file : files) {
            Files.createDirectories(etc.resolve(file).getParent());
            Files.createFile(etc.resolve(file));
        }
    }
}
