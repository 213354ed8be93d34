package org.favorgrid.worker.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListeningPortsTest {
    private static final String HEADING = "  sl  local_address rem_address   st tx_queue rx_queue\n";

    @TempDir
    Path tables;

    @Test
    void servicesAreListedAndClientsAndXServersAreNot() throws IOException {
        Files.writeString(tables.resolve("tcp"), HEADING + """
                   0: 0100007F:6978 00000000:0000 0A 00000000:00000000
                   1: 0100007F:9C40 0100007F:6978 01 00000000:00000000
                   2: 0100007F:177A 00000000:0000 0A 00000000:00000000
                """);
        Files.writeString(
                tables.resolve("tcp6"), HEADING + "   0: %032d:0016 %<032d:0000 0A 00000000:00000000\n".formatted(0));
        Files.writeString(tables.resolve("udp"), HEADING + """
                12345: 3500007F:0035 00000000:0000 07 00000000:00000000
                12346: 00000000:C350 00000000:0000 07 00000000:00000000
                """);

        assertThat(ListeningPorts.read(tables)).isEqualTo(new ListeningPorts(List.of(22, 27_000), List.of(53)));
    }

    @Test
    void aServiceThatEndsChangesNothingAndOneThatStartsDoes() {
        var before = new ListeningPorts(List.of(22, 80), List.of(53));

        assertThat(before.includes(new ListeningPorts(List.of(22), List.of()))).isTrue();
        assertThat(before.includes(new ListeningPorts(List.of(22, 53), List.of())))
                .isFalse();
    }
}
