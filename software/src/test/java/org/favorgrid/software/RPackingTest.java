package org.favorgrid.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.software.PackedSoftware.Reach.KEEPS_JOB_HOME;
import static org.favorgrid.software.PackedSoftware.Reach.OWN_LAB;
import static org.favorgrid.software.UserMachine.condaInstall;
import static org.favorgrid.software.UserMachine.editLater;
import static org.favorgrid.software.UserMachine.link;
import static org.favorgrid.software.UserMachine.withheld;
import static org.favorgrid.software.UserMachine.write;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.favorgrid.protocol.Software;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RPackingTest {
    private final UserMachine user;

    RPackingTest(@TempDir Path folder) throws IOException {
        assumeTrue(Files.exists(Path.of("/usr/bin/Rscript")), "R is not installed");
        user = new UserMachine(folder);
    }

    @Test
    void theDefaultUserLibraryTravelsWithRAndTheProfileStaysInTheOwnLab() throws Exception {
        Path library = Files.createDirectories(
                Path.of(user.run("/usr/bin/Rscript", "-e", "cat(path.expand(Sys.getenv('R_LIBS_USER')))")));
        write(user.home.resolve("fit/DESCRIPTION"), "Package: fit\nVersion: 1.0\n");
        write(user.home.resolve("fit/NAMESPACE"), "export(f)\n");
        write(user.home.resolve("fit/R/f.R"), "f <- function() 1\n");
        user.run(
                "/usr/bin/R",
                "CMD",
                "INSTALL",
                "--no-test-load",
                "--no-byte-compile",
                "-l",
                library.toString(),
                user.home + "/fit");
        Path profile = write(user.home.resolve(".Rprofile"), "options(token = 'secret')\n");
        write(user.home.resolve(".Renviron"), "# Nothing yet\n");

        PackedSoftware packed = user.pack("Rscript");

        assertThat(user.unpack(packed.forOtherLabs()))
                .containsKeys(
                        library.resolve("fit/R/fit.rdb"),
                        Path.of("/usr/bin/Rscript"),
                        Path.of("/usr/lib/R/lib/libR.so"),
                        Path.of("/etc/R/Renviron"),
                        Path.of(Software.LIBRARIES, "libblas.so.3"))
                .doesNotContainKey(profile);
        assertThat(packed.forOwnLab().mounts()).contains(profile.toString());
        assertThat(packed.forOtherLabs().variables()).containsExactly("R_LIBS_USER=" + library);
        assertThat(withheld(packed)).isEqualTo(Map.of(profile, KEEPS_JOB_HOME));
    }

    @Test
    void aProfileDoesNotKeepAVanillaJobHome() throws IOException {
        Path profile = write(user.home.resolve(".Rprofile"), "source('~/more.R')\n");
        Path more = write(user.home.resolve("more.R"), "x <- 1\n");

        assertThat(withheld(user.pack("Rscript --vanilla"))).isEqualTo(Map.of(profile, OWN_LAB, more, OWN_LAB));
        assertThat(user.pack("sort")).isEqualTo(PackedSoftware.NONE);
    }

    @Test
    void renvsLinksIntoItsCacheTravelAsPackages() throws IOException {
        Path conda = user.home.resolve("conda");
        condaInstall(conda, "r-base", Map.of("bin/R", "#!/bin/sh\n", "bin/Rscript", "\0"));
        user.putFirstOnPath(conda.resolve("bin"));
        Path cached = user.home.resolve(".cache/R/renv/cache/v5/fit/1.0/abc/fit");
        write(cached.resolve("DESCRIPTION"), "Package: fit\n");
        write(cached.resolve("R/fit"), "code");
        write(cached.resolve("Meta/package.rds"), "");
        Path fit = link(user.job.resolve("renv/library/linux-debian/R-4.4/x86_64/fit"), cached);
        Path activate = write(user.job.resolve("renv/activate.R"), "");
        Path profile = write(user.job.resolve(".Rprofile"), "source(\"renv/activate.R\")\n");
        write(user.home.resolve(".Rprofile"), "stop('not read')\n");

        PackedSoftware packed = user.pack("Rscript");

        assertThat(user.unpack(packed.forOtherLabs()))
                .containsEntry(fit.resolve("R/fit"), "code")
                .containsKeys(activate, profile);
        assertThat(packed.forOtherLabs().variables()).contains("RENV_PATHS_PREFIX=linux-debian", "R_LIBS_USER=NULL");
        assertThat(withheld(packed)).isEmpty();

        editLater(cached.resolve("R/fit"), "mine");
        assertThat(withheld(user.pack("Rscript -e library(fit)"))).isEqualTo(Map.of(fit, KEEPS_JOB_HOME));
    }
}
