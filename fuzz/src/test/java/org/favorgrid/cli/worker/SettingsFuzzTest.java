package org.favorgrid.cli.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.base.FavorException;
import org.favorgrid.fuzz.Inputs;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.worker.service.WorkerSettings;
import org.junit.jupiter.api.io.TempDir;

class SettingsFuzzTest {
    /** A probe needs a real folder. No path in the file is followed, and no probe is run. */
    @TempDir
    static Path home;

    @FuzzTest
    void worker(byte[] input) throws IOException {
        var options = new WorkerOptions();
        options.memory = "1GB";
        options.gpus = "0";
        Files.writeString(home.resolve("worker.toml"), Inputs.text(input));
        try {
            assertThat(WorkerSettings.read(options.overrides(), home).slots).isPositive();
        } catch (FavorException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
        }
    }

    @FuzzTest
    void peer(byte[] input) throws IOException {
        Inputs.asFile(input, "peer.toml", file -> PeerSettings.read(file).web().ifPresent(WebSettings::signInUrl));
    }
}
