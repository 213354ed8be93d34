package org.favorgrid.cli.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.worker.owner.OwnerThresholds;
import org.favorgrid.worker.probe.BuiltInProbes;
import org.favorgrid.worker.service.WorkerSettings;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class WorkerSettingsTest {
    @TempDir
    Path home;

    @Test
    void theTemplateShowsTheRealDefaults() throws IOException {
        String template = Files.readString(Rig.CHECKOUT.resolve("examples/worker.toml"));
        assertThat(read(template).probes).hasSize(1);

        WorkerSettings all = read(template.replaceAll("(?m)^#(?!invitation)(?=\\w)", ""));
        assertThat(all.figures).isEqualTo(OwnerThresholds.DEFAULT);
        assertThat(all.builtInProbes).isEqualTo(BuiltInProbes.OPTIONAL);
        assertThat(all.caps(0)).isEqualTo(new ResourceCaps(50_000_000_000L, 2048, 12L << 30));
    }

    @Test
    void optionsOverrideTheFileAndItsPathsStartFromItsFolder() throws IOException {
        WorkerSettings settings = read("slots = 2\ngpus = 1\nshares = 'data'", "--slots", "5", "--share", "/opt");
        assertThat(settings.slots).isEqualTo(5);
        assertThat(settings.gpus).contains(1);
        assertThat(settings.shares).containsExactly(home.resolve("data"), Path.of("/opt"));
    }

    @Test
    void aBorrowedMachineKeepsRoomForItsOwner() throws IOException {
        ResourceCaps borrowed = read("").caps(1000);
        ResourceCaps dedicated = read("", "--dedicated").caps(1000);
        assertThat(List.of(borrowed.diskBytes(), dedicated.diskBytes())).containsExactly(500L, 900L);
        assertThat(borrowed.memoryBytes()).isLessThan(dedicated.memoryBytes());
        assertThat(borrowed.processes()).isPositive();
    }

    @Test
    void attributesAreTypedAndABareWordIsText() throws IOException {
        WorkerSettings settings = read(
                "[attributes]\ntags = ['a', 2]\nfast = true",
                "--attribute=room=007",
                "--attribute=floor=3",
                "--attribute=site=a=b c",
                "--attribute=v=\"3\"",
                "--owner=ana");
        assertThat(settings.attributes)
                .map(each -> each.name() + "=" + each.literal())
                .containsExactly(
                        "tags={\"a\", 2}",
                        "fast=true",
                        "room=\"007\"",
                        "floor=3",
                        "site=\"a=b c\"",
                        "v=\"3\"",
                        "owner=\"ana\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            slots = 1;hour = '18-8'                | worker.toml:2: hour is not a setting here; did you mean `hours`?
            [idle];start_afer = '1m'               | worker.toml:2: start_afer is not a setting here; did you mean `start_after`?
            [idle];detectors = ['tty']             | has `tty`; did you mean `ttys`?
            [idle];idle_load = 2;busy_load = 1     | worker.toml:3: busy_load must be more
            [idle];displays = 'far:0'              | Write a display of this machine
            slots = 0                              | from 1 to 1024
            invitation = 'hello'                   | worker.toml:1: invitation cannot be read: That is not an invitation
            shares = ['~/data']                    | Write it in full
            [attributes];Memory = 5                | set by --memory
            [attributes];room = 1;slots = 2        | worker.toml:3: slots is a setting
            [[probe]];name = 'a'                   | worker.toml:1: probe needs a command
            [[probe]];command = 'a';mode = 'often' | worker.toml:3: mode cannot be read: write Periodic
            """)
    void aMistakeIsNamedWithItsLine(String lines, String complaint) {
        assertThatThrownBy(() -> read(lines.replace(';', '\n')))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(complaint);
    }

    private WorkerSettings read(String file, String... options) throws IOException {
        Files.writeString(home.resolve("worker.toml"), file);
        return WorkerSettings.read(
                CommandLine.populateCommand(new WorkerOptions(), options).overrides(), home);
    }
}
