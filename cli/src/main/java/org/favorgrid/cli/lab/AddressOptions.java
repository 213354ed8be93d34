package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code init} and {@code restore} that say where a peer listens and where it is dialled. */
public final class AddressOptions {
    @Option(names = "--listen", paramLabel = "HOST:PORT", description = "Where the peer listens.")
    @Nullable
    String listen;

    @Option(
            names = "--advertise",
            paramLabel = "HOST:PORT",
            description =
                    "An address that others dial, if it differs. Repeat it for several, best first. For 0.0.0.0 the default is this machine's name.")
    List<String> advertise = new ArrayList<>();

    @Option(
            names = "--web",
            paramLabel = "HOST:PORT|off",
            description =
                    "Where the pages are served. For a new lab: 127.0.0.1, two ports above --listen, or 7402 if that is below 1024.")
    @Nullable
    String web;

    public Optional<Address> listen() {
        return Optional.ofNullable(listen).map(given -> read("--listen", given, Address::parse));
    }

    /** Empty unless this or --listen was given. */
    public Optional<List<Address>> advertised() throws IOException {
        if (!advertise.isEmpty()) {
            List<Address> given = advertise.stream()
                    .map(text -> read("--advertise", text, Address::parse))
                    .distinct()
                    .toList();
            if (given.stream().anyMatch(PeerSettings::isWildcard)) {
                throw new FavorException("--advertise must be an address that others can dial.");
            }
            if (given.size() > LabContact.MAX_ADDRESSES) {
                throw new FavorException("give --advertise at most " + LabContact.MAX_ADDRESSES + " times.");
            }
            return Optional.of(given);
        }
        String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        return listen().map(
                        bound -> List.of(PeerSettings.isWildcard(bound) ? new Address(machine, bound.port()) : bound));
    }

    /** Empty for no pages. */
    public Optional<Address> web(Address bound, Optional<Address> otherwise) {
        return web == null ? otherwise : read("--web", web, text -> WebSettings.parse(text, bound));
    }

    static <T> T read(String option, String given, Function<String, T> reader) {
        try {
            return reader.apply(given);
        } catch (IllegalArgumentException e) {
            throw new FavorException(
                    option + " " + given + ": " + e.getMessage()
                            + (option.equals("--web") ? "." : ", such as peer.example.org:7400."),
                    e);
        }
    }
}
