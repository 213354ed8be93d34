package org.favorgrid.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.favorgrid.software.PackedSoftware.Reach.KEEPS_JOB_HOME;
import static org.favorgrid.software.PackedSoftware.Reach.OWN_LAB;
import static org.favorgrid.software.UserMachine.condaInstall;
import static org.favorgrid.software.UserMachine.editLater;
import static org.favorgrid.software.UserMachine.link;
import static org.favorgrid.software.UserMachine.script;
import static org.favorgrid.software.UserMachine.withheld;
import static org.favorgrid.software.UserMachine.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CondaPackingTest {
    private static final String SITE = "lib/python3.12/site-packages/";

    private final UserMachine user;
    private final Path base;
    private final Path env;

    CondaPackingTest(@TempDir Path folder) throws IOException {
        user = new UserMachine(folder);
        base = user.home.resolve("miniforge");
        env = base.resolve("envs/x");
        condaInstall(base, "conda", Map.of("condabin/conda", "#!/bin/sh\n", "bin/xz", "#!/bin/sh\n"));
        write(base.resolve("pkgs/cached.conda"), "cached");
        condaInstall(env, "tool", Map.of("bin/tool", "#!/bin/sh\n", SITE + "fit/core.py", "x = 1\n"));
    }

    private void activate(Path environment) {
        user.environment.put("CONDA_PREFIX", environment.toString());
        user.putFirstOnPath(environment.resolve("bin"));
    }

    @Test
    void anActiveEnvironmentTravelsWithoutItsRecords() throws IOException {
        activate(env);

        PackedSoftware packed = user.pack("true");

        assertThat(packed.forOtherLabs()).isEqualTo(packed.forOwnLab());
        assertThat(packed.forOwnLab().mounts()).containsExactly(env.toString());
        assertThat(packed.forOwnLab().path()).containsExactly(env + "/bin", Software.WORKERS_PATH);
        assertThat(packed.forOwnLab().variables()).containsExactly("CONDA_DEFAULT_ENV=x", "CONDA_PREFIX=" + env);
        assertThat(user.unpack(packed.forOwnLab()))
                .containsOnlyKeys(
                        env.resolve("bin/tool"), env.resolve(SITE + "fit/core.py"), env.resolve("conda-meta/history"))
                .containsEntry(env.resolve("conda-meta/history"), "");
    }

    @Test
    void baseTravelsOnlyIfACommandLeadsIntoItAndWithOnlyTheEnvironmentsThatAreNamed() throws IOException {
        activate(base);
        user.putFirstOnPath(base.resolve("condabin"));

        assertThat(user.pack("sort")).isEqualTo(PackedSoftware.NONE);
        assertThat(user.unpack(user.pack("xz x").forOwnLab()))
                .containsOnlyKeys(
                        base.resolve("bin/xz"), base.resolve("condabin/conda"), base.resolve("conda-meta/history"));
        assertThat(user.unpack(user.pack("conda run -n x tool").forOwnLab()))
                .containsKey(env.resolve("bin/tool"))
                .doesNotContainKey(base.resolve("pkgs/cached.conda"));
    }

    @Test
    void aScriptsFirstLineLeadsToAnEnvironmentWhoseProgramsComeLast() throws IOException {
        link(user.home.resolve("latest"), env);
        script(user.job.resolve("run"), "#!" + user.home + "/latest/bin/tool -u\n");

        Software software = user.pack("./run").forOtherLabs();

        assertThat(software.mounts()).containsExactly(user.home + "/latest", env.toString());
        assertThat(software.path()).containsExactly(Software.WORKERS_PATH, env + "/bin");
    }

    @Test
    void otherLabsGetThePackagesVariablesAndNotTheUsers() throws IOException {
        condaInstall(env, "gdal", Map.of("etc/conda/activate.d/gdal.sh", "export GDAL_DATA=$CONDA_PREFIX/share\n"));
        write(env.resolve("etc/conda/activate.d/mine.sh"), "echo hello; export TOKEN=secret\n");
        write(env.resolve("conda-meta/state"), "{\"env_vars\": {\"KEY\": \"secret\"}}");
        activate(env);

        PackedSoftware packed = user.pack("tool");

        assertThat(packed.forOwnLab().variables())
                .contains("TOKEN=secret", "KEY=secret", "GDAL_DATA=" + env + "/share");
        assertThat(packed.forOtherLabs().variables())
                .contains("GDAL_DATA=" + env + "/share")
                .noneMatch(pair -> pair.contains("secret"));
        assertThat(user.unpack(packed.forOtherLabs()).values()).noneMatch(text -> text.contains("secret"));
        assertThat(withheld(packed)).isEqualTo(Map.of(env, OWN_LAB));
        assertThat(withheld(user.pack("tool $TOKEN"))).isEqualTo(Map.of(env, KEEPS_JOB_HOME));

        user.named.add(env);
        assertThat(withheld(user.pack("tool $TOKEN"))).isEmpty();
    }

    @Test
    void scriptsInALinkedFolderAreTheUsers() throws IOException {
        write(user.home.resolve("hooks/mine.sh"), "export TOKEN=secret\n");
        link(env.resolve("etc/conda/activate.d"), user.home.resolve("hooks"));
        activate(env);

        PackedSoftware packed = user.pack("tool");

        assertThat(packed.forOwnLab().variables()).contains("TOKEN=secret");
        assertThat(packed.forOtherLabs().variables()).noneMatch(pair -> pair.contains("secret"));
    }

    @Test
    void anEditedFileAndItsBytecodeAreTheUsersOwnButATouchedOneIsNot() throws IOException {
        Path bytecode = write(env.resolve(SITE + "fit/__pycache__/core.cpython-312.pyc"), "compiled");
        activate(env);
        editLater(env.resolve(SITE + "fit/core.py"), "x = 1\n");
        assertThat(user.unpack(user.pack("tool").forOtherLabs())).containsKey(bytecode);

        editLater(env.resolve(SITE + "fit/core.py"), "x = 2\n");
        write(user.job.resolve("main.py"), "import helper\n");
        write(user.job.resolve("helper.py"), "from fit.core import x\n");
        PackedSoftware packed = user.pack("tool");

        assertThat(user.unpack(packed.forOtherLabs())).doesNotContainKeys(bytecode, env.resolve(SITE + "fit/core.py"));
        assertThat(user.unpack(packed.forOwnLab())).containsEntry(env.resolve(SITE + "fit/core.py"), "x = 2\n");
        assertThat(withheld(packed)).isEqualTo(Map.of(env.resolve(SITE + "fit"), OWN_LAB));
        assertThat(withheld(user.pack("tool main.py"))).isEqualTo(Map.of(env.resolve(SITE + "fit"), KEEPS_JOB_HOME));
    }

    @Test
    void oneMorePackageAddsOnePackAndLeavesEarlierResultsStanding() throws IOException {
        activate(env);
        PackedSoftware before = user.pack("tool");

        condaInstall(env, "more", Map.of(SITE + "more.py", "#".repeat(200_000)));
        write(env.resolve(SITE + "fit/__pycache__/core.cpython-312.pyc"), "compiled");
        PackedSoftware after = user.pack("tool");

        assertThat(after.forOwnLab().packs())
                .containsAll(before.forOwnLab().packs())
                .hasSize(before.forOwnLab().packs().size() + 2);
        assertThat(after.contents())
                .containsAll(before.contents())
                .hasSize(before.contents().size() + 1);

        editLater(env.resolve(SITE + "fit/core.py"), "x = 2\n");
        assertThat(user.pack("tool").contents().containsAll(before.contents())).isFalse();
    }

    @Test
    void settledFilesAreReadOnlyOnceUnlessTheyChangeOrTheirPackIsLost() throws Exception {
        Path last = write(env.resolve("cache"), "1");
        activate(env);
        while (!DigestCache.isSettled(FileState.of(last))) {
            Thread.sleep(50);
        }
        PackedSoftware first = user.pack("tool");

        assertThat(user.pack("tool")).isEqualTo(first);
        assertThat(user.bytesPacked).hasValue(0);

        user.store.discard(first.forOtherLabs().packs().get(0));
        assertThat(user.pack("tool")).isEqualTo(first);
        assertThat(user.store.file(first.forOtherLabs().packs().get(0))).exists();

        FileTime time = Files.getLastModifiedTime(last);
        Files.setLastModifiedTime(write(last, "2"), time);
        assertThat(user.unpack(user.pack("tool").forOwnLab())).containsEntry(last, "2");
        assertThat(user.bytesPacked).hasValue(1);
    }

    @Test
    void aFileThatChangesWhileItIsPackedIsAnError() throws IOException {
        Path file = write(user.home.resolve("tools/data"), "x".repeat(1000));
        user.named.add(file.getParent());

        assertThatThrownBy(() -> SoftwarePacker.pack(
                        user.request("true"),
                        () -> user.store,
                        (what, done, total) ->
                                assertThat(file.toFile().setLastModified(0)).isTrue()))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("tools/data changed while");
    }

    @Test
    void anActivationScriptThatExitsIsNamed() throws IOException {
        write(env.resolve("etc/conda/activate.d/mine.sh"), "exit 0\n");
        activate(env);

        assertThatThrownBy(() -> user.pack("tool"))
                .hasMessageStartingWith("Activating the conda environment ~/miniforge/envs/x ended the shell.");
    }
}
