package org.favorgrid.jobspec.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageOptionTest {
    @TempDir
    Path folder;

    @Test
    void anArchiveIsFoundFromWhereItWasWritten() throws IOException {
        assertThatThrownBy(() -> TaskOptions.task(1, "true", image("tool.tar")))
                .hasMessageStartingWith("--image tool.tar: there is no image at");
        Path archive = Files.createFile(folder.resolve("tool.tar"));

        assertThat(TaskOptions.task(1, "true", image("tool.tar")).profile().image())
                .isEqualTo(archive.toString());
    }

    @Test
    void anImageCannotRunInPlace() {
        assertThatThrownBy(() -> TaskOptions.task(1, "true", image("debian").with(RunOption.IN_PLACE)))
                .hasMessageContaining("Drop --image or --in-place");
    }

    private JobOptions image(String text) {
        return JobOptions.NONE.with(RunOption.IMAGE, OptionValue.of(RunOption.IMAGE, text, folder));
    }
}
