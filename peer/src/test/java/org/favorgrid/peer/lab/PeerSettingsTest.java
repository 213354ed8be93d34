package org.favorgrid.peer.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.reach.RelayOptions;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.peer.sharing.WeeklyHours;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.transport.relay.RelaySettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerSettingsTest {
    @TempDir
    Path folder;

    private PeerSettings read(String text) throws IOException {
        return PeerSettings.read(Files.writeString(folder.resolve("peer.toml"), text));
    }

    @Test
    void everyExampleInANewFileWorksOnceUncommentedAlsoAsWindowsSavesIt() throws IOException {
        Path file = folder.resolve("new.toml");
        var web = new Address("127.0.0.1", 7402);
        PeerSettings.writeNew(
                file, new Address("0.0.0.0", 7400), List.of(new Address("peer.example.org", 7500)), Optional.of(web));
        assertThat(PeerSettings.read(file).lending().maxLent()).isEqualTo(Integer.MAX_VALUE);

        PeerSettings settings = read("\uFEFF"
                + Files.readString(file).replaceAll("(?m)^#(?=[a-z\\[])", "").replace("\n", "\r\n"));

        assertThat(settings)
                .isEqualTo(new PeerSettings(
                        new Address("0.0.0.0", 7400),
                        List.of(new Address("peer.example.org", 7500)),
                        Optional.of(new WebSettings(
                                web,
                                URI.create("https://grid.example.org"),
                                Optional.of(new WebSettings.Tls(
                                        Path.of("/etc/favor/fullchain.pem"), Path.of("/etc/favor/privkey.pem"))))),
                        20L << 30,
                        new LendingSettings(
                                100,
                                List.of("gpu-*", "fileserver"),
                                List.of("beta"),
                                true,
                                List.of("beta"),
                                List.of(new LendingSettings.Limit(
                                        List.of("gamma"),
                                        new LendingLimit(
                                                Optional.of(Set.of("homeless")),
                                                20,
                                                WeeklyHours.parse(List.of("mon-fri 18:00-08:00", "sat-sun")))))),
                        List.of(new LabRules.Pool("gpu", Expression.parse("gpus > 0"), false)),
                        List.of(
                                new PeerSettings.Resource("matlab", 10, "", 0),
                                new PeerSettings.Resource("fileserver", 0, "/usr/local/bin/spare-streams", 60_000)),
                        new TimeRules(86_400_000, 259_200_000, Map.of("gpu", 43_200_000L), 7_200_000),
                        SpoolSettings.USUAL,
                        new RelayOptions(RelayOptions.Use.AUTO, new RelaySettings(100, 1024, 10_000_000))));
        assertThat(settings.local()).isEqualTo(new Address("127.0.0.1", 7400));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cash_gb = 1 | :2: cash_gb is not a setting",
                "most_slots = 1 | :2: most_slots belongs below the line [lending]",
                "[lending];most_slots = -1 | :3: most_slots must be a whole number",
                "[lending];most_slots = \"4\" | :3: most_slots must be a whole number",
                "[[pool]];name = \"a\";rule = \"gpus = 1\" | :4: rule cannot be read: at column 6",
                "[resources];matlab = \"ten\" | :3: matlab must be a whole number",
                "all_members = true | :2: all_members belongs below the line [lending]",
                "[lending];vouched_by = \"a, b\" | :3: vouched_by has \"a, b\", which cannot be a lab",
                "[lending];[[lending.limit]];lab = \"b\" | :4: lab is not a setting",
                "[lending];[[lending.limit]];labs = [] | :4: labs is empty",
                "[[lending.limit]];labs = \"b\";[[lending.limit]];labs = \"b\" | :5: labs gives b a second limit",
                "[[lending.limit]];pools = \"gpu\" | :3: pools names gpu, which is no pool of this lab",
                "[[lending.limit]];hours = \"9-5\" | :3: hours cannot be read: \"9-5\" is no period",
                "[lending];;partners = 7 | :4: partners must be a list",
                "advertise = \"nowhere\" | :2: advertise cannot be read: write it as HOST:PORT",
                "advertise = \"0.0.0.0:1\" | :2: advertise must be an address that others can dial",
                "cache_gb = twenty | :2: this is not TOML",
            })
    void aMistakeIsNamedWithItsLine(String lines, String complaint) {
        assertThatThrownBy(() -> read("listen = \"127.0.0.1:7400\"\n" + lines.replace(';', '\n')))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("peer.toml" + complaint);
    }
}
