package org.favorgrid.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.favorgrid.software.PackedSoftware.Reach.KEEPS_JOB_HOME;
import static org.favorgrid.software.UserMachine.link;
import static org.favorgrid.software.UserMachine.script;
import static org.favorgrid.software.UserMachine.withheld;
import static org.favorgrid.software.UserMachine.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Software;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgramPackingTest {
    private final UserMachine user;
    private final Path bin;

    ProgramPackingTest(@TempDir Path folder) throws IOException {
        user = new UserMachine(folder);
        bin = user.home.resolve("bin");
        user.putFirstOnPath(bin);
    }

    @Test
    void theUsersOwnProgramTravelsWithWhatItCallsAndKeepsTheJobHome() throws IOException {
        Path tool = script(bin.resolve("tool"), "#!/bin/sh\n# unused\nhelper | sort\nexec \"$HOME/opt/last\"\n");
        Path helper = script(bin.resolve("helper"), "#!/bin/sh\n");
        Path last = script(user.home.resolve("opt/last"), "#!/bin/sh\n");
        script(bin.resolve("unused"), "#!/bin/sh\n");

        PackedSoftware packed = user.pack("tool");

        assertThat(user.unpack(packed.forOwnLab())).containsOnlyKeys(tool, helper, last);
        assertThat(packed.forOwnLab().path()).containsExactly(bin.toString(), Software.WORKERS_PATH);
        assertThat(packed.forOtherLabs()).isEqualTo(Software.NONE);
        assertThat(withheld(packed))
                .isEqualTo(Map.of(tool, KEEPS_JOB_HOME, helper, KEEPS_JOB_HOME, last, KEEPS_JOB_HOME));
    }

    @Test
    void scriptsThatAreNamedAfterRAreTheUsersOwn() throws IOException {
        script(bin.resolve("R"), "#!/bin/sh\n");
        Path wrapper = script(bin.resolve("Rscript"), "#!/bin/sh\nexport TOKEN=secret\n");

        PackedSoftware packed = user.pack("Rscript");

        assertThat(packed.forOtherLabs()).isEqualTo(Software.NONE);
        assertThat(withheld(packed)).isEqualTo(Map.of(wrapper, KEEPS_JOB_HOME));
    }

    @Test
    void aProgramThatTheSystemsHidesDoesNotTravel() throws IOException {
        script(bin.resolve("sort"), "#!/bin/sh\n");
        user.environment.put("PATH", "/usr/bin:" + bin);

        assertThat(user.pack("sort")).isEqualTo(PackedSoftware.NONE);
    }

    @Test
    void aNamedFolderGoesWholeToAllLabsButItsLinksLeadOnlyToSoftware() throws IOException {
        Path kit = user.home.resolve("kit");
        script(kit.resolve("bin/tool"), "#!/bin/sh\n");
        Path odd = write(kit.resolve("a b\n" + "long".repeat(50)), "odd");
        Path key = script(user.home.resolve(".ssh/id"), "key");
        link(kit.resolve("key"), key);
        link(kit.resolve("home"), user.home);
        link(kit.resolve("notes"), write(user.home.resolve("notes.txt"), "notes"));
        Path other = script(user.home.resolve("elsewhere/other"), "#!/bin/sh\n");
        link(kit.resolve("bin/other"), other);
        user.named.add(kit);
        user.automatic = false;

        Software software = user.pack("tool").forOtherLabs();

        assertThat(software.mounts()).containsExactly(other.toString(), kit.toString());
        assertThat(software.path()).containsExactly(Software.WORKERS_PATH, kit + "/bin");
        assertThat(user.unpack(software)).containsEntry(odd, "odd").containsEntry(kit.resolve("key"), "-> " + key);
    }

    @Test
    void aLibraryOnTheUsersLibraryPathTravelsAtItsOwnPath() throws IOException {
        Path library = Files.createDirectories(user.home.resolve("lib")).resolve("libtinfo.so.6");
        Files.copy(Path.of("/usr/bin/true"), library);
        Path shell =
                Files.copy(Path.of("/bin/bash"), Files.createDirectories(bin).resolve("shell"));
        user.environment.put("LD_LIBRARY_PATH", user.home + "/unused:" + library.getParent());

        PackedSoftware packed = user.pack("shell");

        assertThat(packed.forOwnLab().mounts()).containsExactly(shell.toString(), library.toString());
        assertThat(packed.forOwnLab().variables()).containsExactly("LD_LIBRARY_PATH=" + library.getParent());
        assertThat(packed.forOtherLabs().packs()).isEmpty();
        assertThat(packed.platform().orElseThrow().because()).startsWith("the program ~/bin/shell is built for ");
    }

    @Test
    void aProgramForAnotherProcessorIsData() throws IOException {
        byte[] foreign = Files.readAllBytes(Path.of("/usr/bin/true"));
        foreign[18] = 22;
        user.named.add(Files.write(user.home.resolve("libforeign.so"), foreign));

        assertThat(user.pack("true").platform()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            .; whole home folder
            ..; whole home folder
            job; whole job folder
            state/held; never travel
            .config; holds ~/.config/gh
            /usr; this machine's system
            missing; does not exist
            """)
    void whatMustNotTravelIsRefused(String path, String why) throws IOException {
        write(user.home.resolve(".config/gh/hosts.yml"), "token");
        user.named.add(user.home.resolve(path));

        assertThatThrownBy(() -> user.pack("true"))
                .isInstanceOf(FavorException.class)
                .hasMessageStartingWith("--software ")
                .hasMessageContaining(why);
    }
}
