package org.favorgrid.peer.reach;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.favorgrid.base.Quantities;
import org.favorgrid.store.TomlTable;
import org.favorgrid.transport.relay.RelaySettings;

/**
 * The settings under {@code [relay]}.
 *
 * @param use when this lab is reached through others
 * @param offer what it relays for others
 */
public record RelayOptions(Use use, RelaySettings offer) {
    public enum Use {
        /** When another lab finds that it cannot dial this one. */
        AUTO,
        ALWAYS,
        NEVER
    }

    public static RelayOptions read(TomlTable table) {
        table.allowing(List.of("use", "most_labs", "most_connections", "most_per_second"));
        String word = table.text("use").orElse("auto");
        Use use = Stream.of(Use.values())
                .filter(each -> each.name().toLowerCase(Locale.ROOT).equals(word))
                .findFirst()
                .orElseThrow(() -> table.problem("use", "must be \"auto\", \"always\" or \"never\""));
        RelaySettings usual = RelaySettings.USUAL;
        int labs = table.number("most_labs").orElse(usual.maxLabs());
        if (labs > RelaySettings.MAX_LABS) {
            throw table.problem("most_labs", "must be from 0 to " + RelaySettings.MAX_LABS);
        }
        int connections = table.number("most_connections").orElse(usual.maxConnections());
        if (connections < RelaySettings.MIN_CONNECTIONS || connections > RelaySettings.MAX_CONNECTIONS) {
            throw table.problem(
                    "most_connections",
                    "must be from %d to %d. To relay nothing, set most_labs = 0"
                            .formatted(RelaySettings.MIN_CONNECTIONS, RelaySettings.MAX_CONNECTIONS));
        }
        long rate = table.parsed("most_per_second", Quantities::bytes).orElse(usual.bytesPerSecond());
        if (rate < RelaySettings.MIN_BYTES_PER_SECOND) {
            throw table.problem("most_per_second", "must be at least \"100KB\". To relay nothing, set most_labs = 0");
        }
        return new RelayOptions(use, new RelaySettings(labs, connections, rate));
    }
}
