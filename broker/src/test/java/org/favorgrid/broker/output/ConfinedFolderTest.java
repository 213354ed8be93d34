package org.favorgrid.broker.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfinedFolderTest {
    @TempDir
    Path root;

    @Test
    void aFolderThatAnotherJobHasJustMadeIsSharedButALinkToOneIsNot() throws IOException {
        Path folder = Files.createDirectory(root.resolve("out"));
        Path theirs = Files.createFile(folder.resolve("theirs"));
        Path link = Files.createSymbolicLink(root.resolve("link"), folder);

        ConfinedFolder.makeFolder(folder);

        assertThat(theirs).exists();
        assertThatThrownBy(() -> ConfinedFolder.makeFolder(link)).isInstanceOf(FileAlreadyExistsException.class);
    }
}
