package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageLocationTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiterString = "->", textBlock = """
            python:3.12 -> python:3.12
            python -> python
            localhost:5000/a/b:1 -> localhost:5000/a/b:1
            docker://saved -> saved
            saved -> FOLDER/saved
            saved:1 -> saved:1
            ./saved:a/b:1 -> FOLDER/saved:a/b:1
            layout -> FOLDER/layout
            oci:layout:v2 -> FOLDER/layout:v2
            docker-archive:saved -> FOLDER/saved
            oci-archive:FOLDER/saved -> FOLDER/saved
            """)
    void aFileBecomesAnAbsolutePathAndAnythingElseIsARegistrys(String text, String reference) throws IOException {
        Files.createDirectory(folder.resolve("python"));
        Files.createFile(folder.resolve("saved"));
        Files.createFile(Files.createDirectory(folder.resolve("layout")).resolve("oci-layout"));

        ImageLocation location = ImageLocation.parse(text.replace("FOLDER", folder.toString()), folder);

        assertThat(location.reference()).isEqualTo(reference.replace("FOLDER", folder.toString()));
        assertThat(ImageLocation.parse(location.reference(), folder.resolve("python")))
                .isEqualTo(location);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "->", textBlock = """
            tools.tar.gz -> there is no image at tools.tar.gz
            images/tools.sif -> there is no image at
            ./tools -> there is no image at
            oci:tools:1 -> there is no image at
            library://alpine -> images from library:// are not supported
            docker-daemon:alpine:3 -> images from docker-daemon: are not supported
            docker:///etc -> no image's name
            two words -> no image's name
            '' -> no image's name
            """)
    void whatCannotBeAnImageIsRefused(String text, String complaint) {
        assertThatThrownBy(() -> ImageLocation.parse(text, folder))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(complaint);
    }
}
