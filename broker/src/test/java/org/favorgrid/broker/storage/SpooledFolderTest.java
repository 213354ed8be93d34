package org.favorgrid.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.JobPaths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpooledFolderTest {
    @TempDir
    Path copy;

    @Test
    void onlyPlainPathsAreLocated() {
        for (String path : List.of("/etc/passwd", "../other", "a/../../other", JobPaths.outside("/../.."))) {
            assertThatThrownBy(() -> folder().locate(path)).isInstanceOf(IllegalArgumentException.class);
        }
        assertThat(folder().locate(JobPaths.outside("/etc/passwd"))).startsWithRaw(copy);
    }

    @Test
    void aLinkLeadsWhereItWouldOnTheUsersMachineIfThatIsInTheFolder() throws IOException {
        Files.createDirectories(copy.resolve("data/out"));
        Map<String, String> links = Map.of(
                "data/near",
                "../data/./out",
                "whole",
                "/home/ana/job/data/near",
                "up",
                "..",
                "peers",
                copy + "/data",
                "ring",
                "ring");
        for (var link : links.entrySet()) {
            folder().createLink(copy.resolve(link.getKey()), link.getValue());
        }

        assertThat(folder().linkedFolder("whole")).contains("data/out");
        for (String link : List.of("up", "peers", "ring")) {
            assertThat(folder().linkedFolder(link)).isEmpty();
            assertThat(Files.exists(copy.resolve(link))).isFalse();
        }
    }

    private SpooledFolder folder() {
        return new SpooledFolder(copy, Path.of("/home/ana/job"), copy);
    }
}
