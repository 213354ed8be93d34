package org.favorgrid.worker.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedInputsTest {
    @TempDir
    Path folder;

    private final List<String> asked = new ArrayList<>();

    private SharedInputs inputs() throws IOException {
        Path share = folder.toRealPath();
        return new SharedInputs(
                new SharedFolders(path -> Optional.of(share).filter(path::startsWith)),
                FolderAccess.whole("/home/ana/job"));
    }

    /** Describes a file beyond the job folder, as the broker finds it at another path. */
    private static FileInfo info(Path named, Path actual) throws IOException {
        return FileState.of(actual)
                .toInfo(JobPaths.outside(named.toRealPath().toString()), actual)
                .orElseThrow();
    }

    private boolean opens(SharedInputs inputs, FileInfo file, String text) throws IOException {
        Optional<FileChannel> opened = inputs.open(file, wanted -> {
            asked.add(text);
            return Optional.of(wanted.withDigest(Blob.of(text.getBytes(UTF_8)).digest()));
        });
        if (opened.isPresent()) {
            opened.get().close();
        }
        return opened.isPresent();
    }

    @Test
    void anEqualStampNeedsNoDigestAndACopyNeedsAnEqualOne() throws IOException {
        Path shared = Files.writeString(folder.resolve("shared"), "one");

        assertThat(opens(inputs(), info(shared, shared), "one")).isTrue();
        assertThat(asked).isEmpty();
        assertThat(opens(inputs(), info(shared, Files.writeString(folder.resolve("copy"), "one")), "one"))
                .isTrue();
        assertThat(opens(inputs(), info(shared, Files.writeString(folder.resolve("other"), "two")), "two"))
                .isFalse();
    }

    @Test
    void aLinkThatIsPutInAProvedFilesWayIsNotFollowed() throws IOException {
        Path shared =
                Files.writeString(Files.createDirectory(folder.resolve("data")).resolve("file"), "one");
        SharedInputs inputs = inputs();
        FileInfo file = info(shared, shared);
        assertThat(opens(inputs, file, "one")).isTrue();

        Files.createSymbolicLink(folder.resolve("data"), Files.move(folder.resolve("data"), folder.resolve("moved")));

        assertThatThrownBy(() -> opens(inputs, file, "one")).isInstanceOf(IOException.class);
    }
}
