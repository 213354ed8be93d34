package org.favorgrid.jobspec.condor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmitImageTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiterString = "->", textBlock = """
            container_image = docker://python:3.12 -> python:3.12
            universe = container;container_image = docker://quay.io/a/b -> quay.io/a/b
            universe = Docker;docker_image = python:3.12 -> python:3.12
            docker_image = tools.sif -> tools.sif
            container_image = tools.sif;transfer_container = false -> FOLDER/tools.sif
            initialdir = run;container_image = ./own.sif -> FOLDER/run/own.sif
            +SingularityImage = "./tools.sif" -> FOLDER/tools.sif
            MY.SingularityImage = "FOLDER/el9:latest" -> FOLDER/el9:latest
            """)
    void eachWayToNameAnImageSetsIt(String lines, String image) throws IOException {
        Files.createFile(folder.resolve("tools.sif"));
        Files.createFile(Files.createDirectory(folder.resolve("run")).resolve("own.sif"));
        Files.createDirectories(folder.resolve("el9:latest/.singularity.d"));

        assertThat(read(lines.replace("FOLDER", folder.toString())).profile().image())
                .isEqualTo(image.replace("FOLDER", folder.toString()));
    }

    @Test
    void eachJobMayHaveItsOwnImage() throws IOException {
        assertThat(Submitted.of(folder, "executable = x\ndocker_image = r-base:$(v)\nqueue v in 4.3 4.4")
                        .tasks())
                .map(task -> task.profile().image())
                .containsExactly("r-base:4.3", "r-base:4.4");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "->", textBlock = """
            docker_image = debian -> false
            container_image = docker://debian -> false
            docker_image = debian;transfer_executable = true -> true
            docker_image = debian;executable = run.sh -> true
            +SingularityImage = "docker://debian" -> true
            """)
    void anAbsoluteExecutableIsTheImagesInAContainerUniverse(String lines, boolean isSent) throws IOException {
        assertThat(read(lines).listed().sends()).hasSize(isSent ? 1 : 0);
    }

    @Test
    void aDockerJobIsToldThatNoEntrypointRunsUnlessItAsksForThat() throws IOException {
        assertThat(read("docker_image = debian").notes())
                .singleElement()
                .asString()
                .contains("ENTRYPOINT");
        assertThat(read("docker_image = debian;docker_override_entrypoint = True")
                        .notes())
                .isEmpty();
    }

    @Test
    void aJobWithAnImageNeedsNoWorkerWithSingularity() throws IOException {
        assertThat(read("+SingularityImage = \"docker://debian\";requirements = HAS_SINGULARITY && Arch == \"X86_64\"")
                        .profile()
                        .needs()
                        .requirements())
                .singleElement()
                .asString()
                .doesNotContainIgnoringCase("singularity")
                .containsIgnoringCase("arch");
    }

    private Submitted read(String lines) throws IOException {
        return Submitted.of(folder, "executable = /bin/cat\n" + lines.replace(';', '\n') + "\nqueue");
    }
}
