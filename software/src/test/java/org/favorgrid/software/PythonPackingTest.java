package org.favorgrid.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.favorgrid.software.PackedSoftware.Reach.KEEPS_JOB_HOME;
import static org.favorgrid.software.PackedSoftware.Reach.OWN_LAB;
import static org.favorgrid.software.UserMachine.link;
import static org.favorgrid.software.UserMachine.script;
import static org.favorgrid.software.UserMachine.withheld;
import static org.favorgrid.software.UserMachine.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PythonPackingTest {
    private final UserMachine user;

    PythonPackingTest(@TempDir Path folder) throws IOException {
        user = new UserMachine(folder);
    }

    @Test
    void aRealVirtualenvTravelsWithTheSystemsPythonAndTheLibrariesThatItLoads() throws Exception {
        Path venv = user.job.resolve(".venv");
        user.run("/usr/bin/python3", "-m", "venv", "--without-pip", venv.toString());
        user.run(
                "/usr/bin/python3",
                "-m",
                "pip",
                "--python",
                venv + "/bin/python",
                "install",
                "-q",
                "--no-index",
                user.wheel("fit").toString());
        Files.writeString(venv.resolve("bin/activate"), "export TOKEN=secret\n", StandardOpenOption.APPEND);

        PackedSoftware packed = user.pack("source .venv/bin/activate");

        Path python = Path.of("/usr/bin/python3").toRealPath();
        Map<Path, String> shared = user.unpack(packed.forOtherLabs());
        assertThat(shared)
                .containsKeys(
                        venv.resolve("bin/fit"),
                        venv.resolve("bin/python"),
                        venv.resolve("pyvenv.cfg"),
                        python,
                        Path.of("/usr/lib/" + python.getFileName(), "os.py"),
                        Path.of(Software.LIBRARIES, "libz.so.1"))
                .doesNotContainKey(Path.of(Software.LIBRARIES, "libc.so.6"));
        assertThat(shared.keySet()).noneMatch(path -> path.toString().contains("dist-packages"));
        assertThat(shared.get(venv.resolve("bin/activate")))
                .contains("VIRTUAL_ENV='" + venv)
                .doesNotContain("TOKEN");
        assertThat(packed.forOtherLabs().variables()).containsExactly("VIRTUAL_ENV=" + venv);
        assertThat(packed.forOwnLab().variables()).contains("TOKEN=secret");
        assertThat(packed.items())
                .filteredOn(item -> item.reach() == OWN_LAB)
                .extracting(PackedSoftware.Item::kind)
                .containsExactly("the variable TOKEN of");
        assertThat(packed.platform().orElseThrow().expression()).contains("arch ==", "glibc >= 2");
    }

    @Test
    void theSystemsOwnProgramsSendNothingAndOpenNoStore() throws IOException {
        script(user.job.resolve("run.py"), "#!/usr/bin/env python3\n");

        assertThat(SoftwarePacker.pack(
                        user.request("python3 ./run.py Rscript sort"),
                        () -> {
                            throw new AssertionError("opened");
                        },
                        ByteProgress.UNWATCHED))
                .isEqualTo(PackedSoftware.NONE);
    }

    @Test
    void aShimStandsForItsPythonWhichBringsTheUsersPackages() throws IOException {
        Path python = pyenvPython();
        script(user.home.resolve(".pyenv/shims/python"), "#!/bin/sh\nexit 1\n");
        write(user.job.resolve(".python-version"), "3.12.1\n");
        user.putFirstOnPath(user.home.resolve(".pyenv/shims"));
        Path module = write(user.home.resolve(".local/lib/python3.12/site-packages/fit.py"), "");
        write(module.resolveSibling("fit-1.dist-info/RECORD"), "fit.py,,0\nfit-1.dist-info/RECORD,,\n");

        Software software = user.pack("python").forOtherLabs();

        assertThat(software.path()).containsExactly(python + "/bin", Software.WORKERS_PATH);
        assertThat(software.variables()).containsExactly("PYTHONUSERBASE=" + user.home + "/.local");
        assertThat(user.unpack(software))
                .containsKeys(
                        module, python.resolve("bin/python"), python.resolve("lib/python3.12/site-packages/old.py"));
    }

    @Test
    void theBasesPackagesTravelOnlyIfTheVirtualenvIncludesThem() throws IOException {
        Path venv = virtualenv(user.home.resolve("venv"));
        Path old = pyenv().resolve("lib/python3.12/site-packages/old.py");
        assertThat(user.unpack(user.pack("true").forOwnLab()))
                .containsKey(pyenv().resolve("lib/python3.12/os.py"))
                .doesNotContainKey(old);

        Files.writeString(
                venv.resolve("pyvenv.cfg"), "include-system-site-packages = true\n", StandardOpenOption.APPEND);
        assertThat(user.unpack(user.pack("true").forOwnLab())).containsKey(old);
    }

    @Test
    void aVirtualenvMadeInTheJobFolderItselfLeavesTheJobsFilesOut() throws IOException {
        virtualenv(user.job);
        Path data = write(user.job.resolve("data.csv"), "1");

        assertThat(user.unpack(user.pack("python data.csv").forOwnLab()))
                .containsKey(user.job.resolve("pyvenv.cfg"))
                .doesNotContainKey(data);
    }

    @Test
    void aVirtualenvWithoutItsPythonIsRefused() throws IOException {
        virtualenv(user.home.resolve("venv"));
        FileTrees.delete(pyenv());

        assertThatThrownBy(() -> user.pack("true")).hasMessageStartingWith("The virtualenv ~/venv has lost the Python");
    }

    @ParameterizedTest
    @ValueSource(strings = {"__editable__.fit-1.pth", "fit.egg-link", "__editable___fit_1_finder.py"})
    void anEditableInstallSendsOnlyItsModulesAndToOtherLabsOnlyIfNamed(String pointerName) throws IOException {
        Path site = virtualenv(user.home.resolve("venv")).resolve("lib/python3.12/site-packages");
        Path project = user.home.resolve("project");
        Path module = write(project.resolve("fit/__init__.py"), "");
        Path data = write(project.resolve("data/patients.csv"), "");
        write(project.resolve("pyproject.toml"), "");
        Path pointer = write(
                site.resolve(pointerName),
                pointerName.endsWith(".py") ? "MAPPING = {'fit': '" + project + "/fit'}\n" : project + "\n");
        write(
                site.resolve("fit-1.dist-info/direct_url.json"),
                "{\"dir_info\": {\"editable\": true}, \"url\": \"file://" + project + "\"}");
        write(
                site.resolve("fit-1.dist-info/RECORD"),
                pointerName + ",,\nfit-1.dist-info/RECORD,,\nfit-1.dist-info/direct_url.json,,\n");

        PackedSoftware packed = user.pack("python");

        assertThat(user.unpack(packed.forOwnLab()))
                .containsKeys(module, pointer)
                .doesNotContainKey(data);
        assertThat(user.unpack(packed.forOtherLabs())).doesNotContainKeys(module, pointer);
        assertThat(withheld(packed)).isEqualTo(Map.of(project, OWN_LAB));
        assertThat(withheld(user.pack("python -m fit"))).isEqualTo(Map.of(project, KEEPS_JOB_HOME));

        user.named.add(project);
        packed = user.pack("python -m fit");
        assertThat(user.unpack(packed.forOtherLabs()))
                .containsKeys(module, pointer)
                .doesNotContainKey(data);
        assertThat(withheld(packed)).isEmpty();
    }

    @Test
    void anEditableInstallInTheJobFolderTravelsOnlyIfNamed() throws IOException {
        Path site = virtualenv(user.job.resolve(".venv")).resolve("lib/python3.12/site-packages");
        Path module = write(user.job.resolve("src/fit/__init__.py"), "");
        write(user.job.resolve("pyproject.toml"), "");
        write(site.resolve("fit.pth"), user.job + "/src\n");

        PackedSoftware packed = user.pack("python -m fit");
        assertThat(user.unpack(packed.forOwnLab())).doesNotContainKey(module);
        assertThat(withheld(packed)).isEqualTo(Map.of(user.job, KEEPS_JOB_HOME));

        user.named.add(user.job);
        assertThat(user.unpack(user.pack("python -m fit").forOtherLabs()))
                .containsKeys(module, site.resolve("fit.pth"));
    }

    @Test
    void aLinkToAPackagesCommandGoesToAllLabs() throws IOException {
        Path venv = virtualenv(user.home.resolve("pipx/fit"));
        user.environment.clear();
        user.environment.put("PATH", user.home + "/.local/bin:/usr/bin");
        script(venv.resolve("bin/fit"), "#!" + venv + "/bin/python\n");
        write(
                venv.resolve("lib/python3.12/site-packages/fit-1.dist-info/RECORD"),
                "../../../bin/fit,,\nfit-1.dist-info/RECORD,,\n");
        Path link = link(user.home.resolve(".local/bin/fit"), venv.resolve("bin/fit"));

        PackedSoftware packed = user.pack("fit");

        assertThat(withheld(packed)).isEmpty();
        assertThat(packed.forOtherLabs().mounts()).contains(link.toString(), venv.toString());
        assertThat(packed.forOtherLabs().path())
                .containsExactly(user.home + "/.local/bin", Software.WORKERS_PATH, venv + "/bin");
    }

    private Path pyenv() {
        return user.home.resolve(".pyenv/versions/3.12.1");
    }

    /** Lays out a Python that is too small to run. */
    private Path pyenvPython() throws IOException {
        script(pyenv().resolve("bin/python3.12"), "\0");
        link(pyenv().resolve("bin/python"), Path.of("python3.12"));
        write(pyenv().resolve("lib/python3.12/os.py"), "");
        Path old = write(pyenv().resolve("lib/python3.12/site-packages/old.py"), "");
        write(old.resolveSibling("old-1.dist-info/RECORD"), "old.py,,0\nold-1.dist-info/RECORD,,\n");
        return pyenv();
    }

    private Path virtualenv(Path venv) throws IOException {
        link(venv.resolve("bin/python"), pyenvPython().resolve("bin/python"));
        write(venv.resolve("pyvenv.cfg"), "home = " + pyenv() + "/bin\nversion = 3.12.1\n");
        Files.createDirectories(venv.resolve("lib/python3.12/site-packages"));
        user.environment.put("VIRTUAL_ENV", venv.toString());
        user.putFirstOnPath(venv.resolve("bin"));
        return venv;
    }
}
