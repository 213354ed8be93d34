package org.favorgrid.cli.rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.MemberConnection;
import org.favorgrid.transport.link.PeerLocator;

/** A lab with its peer running on loopback. */
public final class Lab {
    /** A worker's account and its process. */
    public static final class Host {
        public final Machine machine;
        public Running process;
        private final String[] options;

        Host(Machine machine, String[] options) {
            this.machine = machine;
            this.options = options;
        }

        public Host start() throws IOException {
            process = machine.favor(options);
            process.awaitErr("connected to the peer");
            return this;
        }
    }

    public final Machine operator;
    public final int port = Rig.freePorts();
    public Running peer;
    private final Rig rig;
    private Optional<Address> onlyWay = Optional.empty();

    /** The account's name differs from the lab's only where two labs share a name. */
    public Lab(Rig rig, String account, String name, List<String> options) throws IOException {
        this.rig = rig;
        operator = rig.machine(account);
        List<String> arguments = new ArrayList<>(List.of("peer", "init", name, "--listen", "127.0.0.1:" + port));
        arguments.addAll(options);
        if (!options.contains("--web")) {
            arguments.addAll(List.of("--web", "off"));
        }
        operator.favor(arguments.toArray(String[]::new)).succeeds();
        start();
    }

    /** Made by the code of `favor peer init`, but in this process: most tests are about something else, and each JVM takes a second. */
    Lab(Rig rig, String name, Optional<Invitation> invitation) throws IOException {
        this.rig = rig;
        operator = rig.machine(name);
        var home = new FavorHome(FileTrees.createPrivate(operator.home));
        var address = new Address("127.0.0.1", port);
        LabFolder.in(home).create(name, address, address, Optional.empty(), invitation, "operator", home.userKey());
        start();
    }

    public void start() throws IOException {
        peer = operator.favor("peer");
        peer.awaitErr("is listening");
    }

    /** Changes the settings, which new invitations follow at once and the peer at its next start. */
    public void advertise(int otherPort) throws IOException {
        Path settings = operator.home.resolve("peer/peer.toml");
        Files.writeString(
                settings,
                Files.readString(settings)
                        .replaceFirst("(?m)^advertise = .*", "advertise = \"127.0.0.1:" + otherPort + "\""));
    }

    /** Workers and users that join from now on know the peer only at this other port, and learn no better. */
    public void behind(int otherPort) {
        onlyWay = Optional.of(new Address("127.0.0.1", otherPort));
    }

    /** Takes the name of the file in which the holder of a key would keep the addresses that it learns. */
    static void keepFromLearning(Path keyFile, LabChain lab) throws IOException {
        Files.createDirectories(PeerLocator.fileOf(keyFile, lab));
    }

    public void restart() throws IOException {
        peer.kill();
        start();
    }

    public String invite(String kind, String name, String... options) throws IOException {
        return operator.favor(Stream.concat(Stream.of("peer", "invite", kind, name), Stream.of(options))
                        .toArray(String[]::new))
                .succeeds()
                .out()
                .strip();
    }

    public Host worker(String name, int slots) throws IOException {
        return worker(rig.machine(name), name, slots);
    }

    public Host worker(Machine machine, String name, int slots, String... options) throws IOException {
        machine.withoutSlowProbes();
        Stream<String> usual = Stream.of(
                "worker",
                "--join",
                memberInvitation(
                        Role.WORKER, name, () -> homeOf(machine).worker().resolve("worker.key")),
                "--slots",
                Integer.toString(slots),
                "--dedicated");
        return new Host(machine, Stream.concat(usual, Stream.of(options)).toArray(String[]::new)).start();
    }

    /** A worker's key, for a test that plays the worker itself. */
    public MemberConnection enrolWorker(String name) throws IOException {
        LabFolder folder = LabFolder.in(new FavorHome(operator.home));
        Credentials key = folder.authority().issue(Role.WORKER, name, new Address("127.0.0.1", port));
        try (MemberDatabase memberDatabase =
                folder.memberDatabase(folder.authority().lab())) {
            memberDatabase.change(
                    tables -> tables.members().add(key.keyFingerprint(), Role.WORKER, name, Instant.now()));
        }
        Path file = rig.root().resolve(name + ".key");
        key.save(file);
        return new MemberConnection(file);
    }

    public Machine user(String name) throws IOException {
        Machine user = rig.machine(name);
        user.favor("join", memberInvitation(Role.USER, name, () -> homeOf(user).userKey()))
                .succeeds();
        return user;
    }

    public Lab inviteLab(String name) throws IOException {
        return new Lab(rig, name, Optional.of(invitation(Role.PEER, name)));
    }

    private static FavorHome homeOf(Machine machine) throws IOException {
        return new FavorHome(FileTrees.createPrivate(machine.home));
    }

    private String memberInvitation(Role role, String name, IOSupplier<Path> keyFile) throws IOException {
        if (onlyWay.isEmpty()) {
            return invitation(role, name).token();
        }
        LabFolder folder = LabFolder.in(new FavorHome(operator.home));
        LabChain lab = folder.authority().lab();
        keepFromLearning(keyFile.get(), lab);
        var invitation = Invitation.create(role, onlyWay.get(), lab.id());
        try (MemberDatabase memberDatabase = folder.memberDatabase(lab)) {
            memberDatabase.change(tables ->
                    tables.invitations().add(invitation, name, 1, Instant.now().plusSeconds(3600)));
        }
        return invitation.token();
    }

    private Invitation invitation(Role role, String name) throws IOException {
        LabFolder folder = LabFolder.in(new FavorHome(operator.home));
        LabChain lab = folder.authority().lab();
        try (MemberDatabase memberDatabase = folder.memberDatabase(lab)) {
            return new OperatorActions(folder, lab.id(), memberDatabase, "operator")
                    .invite(role, name, 1, Duration.ofDays(1));
        }
    }

    public JsonNode status() throws IOException {
        return operator.json("peer", "status", "--json");
    }

    /** What this lab's status says of another, or a missing node. */
    public JsonNode about(String lab) throws IOException {
        JsonNode labs = status().get("labs");
        return labs.valueStream()
                .filter(each -> each.get("name").asText().equals(lab))
                .findFirst()
                .orElse(labs.path(-1));
    }

    public void awaitOnline(String lab) {
        // Not through the command, whose start would take a core from the peers at each look.
        try (var asker = new OperatorSession(new LabFolder(operator.home.resolve("peer")))) {
            Rig.eventually()
                    .until(() -> asker.askPeer().orElseThrow().labs().stream()
                            .anyMatch(each -> each.name().equals(lab) && each.online()));
        }
    }
}
