package org.favorgrid.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlotFoldersTest {
    @TempDir
    Path parent;

    @Test
    void measuringTheDiskCountsFilesOfAnyNameAndDoesNotPassForATasksListing() throws IOException {
        SlotFolders slot = SlotFolders.create(parent);
        long empty = slot.diskBytes();
        String notUtf8 = FileNames.ofBytes(new byte[] {'d', (byte) 0xe9});
        Path inner = Files.createDirectory(FileNames.resolve(slot.copy(), notUtf8));
        Files.write(FileNames.resolve(inner, notUtf8), new byte[10_000]);
        Files.createSymbolicLink(inner.resolve("up"), parent);
        List<Path> folders = List.of(slot.copy(), inner);
        for (Path folder : folders) {
            Files.setAttribute(folder, "lastAccessTime", FileTime.fromMillis(0));
        }

        assertThat(slot.diskBytes() - empty).isEqualTo(10_000 + 2 * SlotFolders.onDisk(0));

        for (Path folder : folders) {
            assertThat(FileState.of(folder).accessed()).isZero();
        }
    }
}
