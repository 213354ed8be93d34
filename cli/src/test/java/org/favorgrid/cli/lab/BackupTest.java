package org.favorgrid.cli.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.backup.LabBackup;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.Enrolment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Real peers on loopback, in this process. */
class BackupTest {
    @TempDir
    Path root;

    private final List<LabPeer> peers = new ArrayList<>();
    private FavorHome alpha;
    private Path backup;

    @BeforeEach
    void found() throws IOException {
        alpha = lab("alpha", Optional.empty());
        backup = root.resolve("alpha.zip");
    }

    @AfterEach
    void stop() {
        peers.forEach(LabPeer::close);
    }

    @Test
    void aRunningLabMovesAndItsMembersAndNeighboursFollow() throws IOException {
        LabPeer old = start(alpha);
        FavorHome beta = lab("beta", Optional.of(invite(Role.PEER, "beta")));
        LabId betaId = LabFolder.in(beta).authority().lab().id();
        LabPeer neighbour = start(beta);
        FavorHome ana = user("ana", invite(Role.USER, "ana"));
        Invitation spentLater = invite(Role.USER, "bo");
        try (LedgerDatabase books = LabFolder.in(alpha).ledger()) {
            books.enter(new Favor(betaId, Favor.Direction.RECEIVED, "k", 42));
        }
        LabBackup.save(alpha, backup);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backup)))
                .isEqualTo("rw-------");
        FavorHome bo = user("bo", spentLater);

        FavorHome moved = home("moved");
        Address address = freeAddress();
        assertThatThrownBy(() -> restore(moved, "--listen", address.toString())).hasMessageContaining("still runs at");
        // The neighbour hears of starts that the backup knows nothing of.
        stop(old);
        stop(start(alpha));
        LabPeer last = start(alpha);
        Rig.eventually().until(() -> about(last).online() && about(neighbour).online());
        stop(last);
        assertThat(restore(moved, "--listen", address.toString()))
                .contains("1 other lab", "Withdrew 1 open invitation", "favor follow " + address);
        LabPeer restored = start(moved);

        Rig.eventually()
                .until(() ->
                        knownAddress(beta).equals(address) && about(restored).online());
        assertThat(about(restored).balance()).isEqualTo(42);
        FollowCommand.follow(ana, address.toString());
        for (FavorHome member : List.of(ana, moved)) {
            Credentials key = Credentials.load(member.userKey());
            assertThat(AdmissionProbe.say(key, key.peer(), key.lab().id())).isLessThan(Duration.ofMinutes(2));
        }
        assertThatThrownBy(() -> FollowCommand.follow(bo, address.toString())).hasMessageContaining("after the backup");
        assertThatThrownBy(() -> FollowCommand.follow(ana, addressOf(beta)))
                .hasMessageContaining("not the lab we joined");
        try (MemberDatabase memberDatabase = LabFolder.in(moved)
                .memberDatabase(LabFolder.in(moved).authority().lab())) {
            assertThat(memberDatabase
                            .with(tables -> tables.invitations().find(spentLater.id()))
                            .orElseThrow()
                            .withdrawn())
                    .isTrue();
        }
    }

    @Test
    void anOldPeerThatComesBackYieldsToTheRestoredOneForGood() throws IOException {
        LabBackup.save(alpha, backup);
        FavorHome moved = home("moved");
        Address address = freeAddress();
        restore(moved, "--listen", address.toString());
        LabPeer restored = start(moved);

        LabPeer old = start(alpha);

        Rig.eventually().until(old.ended()::isDone);
        assertThatThrownBy(old.ended()::join).hasMessageContaining("has taken over, at " + address);
        assertThat(restored.ended()).isNotDone();
        stop(old);
        assertThatThrownBy(() -> start(alpha)).hasMessageContaining("has taken over");
    }

    @Test
    void aRestoreKeepsTheOtherSettingsAndOnRequestTheInvitations() throws IOException {
        Files.writeString(
                LabFolder.in(alpha).settingsFile(),
                "\uFEFF# ours\r\n'listen'='" + addressOf(alpha) + "'\r\n[lending]\r\nmost_slots = 7\r\n");
        invite(Role.WORKER, "desktops");
        LabBackup.save(alpha, backup);
        FavorHome moved = home("moved");
        Address address = freeAddress();

        assertThat(restore(moved, "--check")).contains("It is whole");
        assertThat(LabFolder.in(moved).exists()).isFalse();
        assertThat(restore(moved, "--listen", address.toString(), "--keep-invitations"))
                .doesNotContain("Withdrew");

        PeerSettings settings = LabFolder.in(moved).settings();
        assertThat(settings.advertise()).isEqualTo(address);
        assertThat(settings.web().orElseThrow().listen().port()).isEqualTo(address.port() + 2);
        assertThat(settings.lending().maxLent()).isEqualTo(7);
        assertThat(LabFolder.in(moved).settingsFile()).content().contains("# ours");
    }

    @Test
    void neitherCommandReplacesWhatIsNotItsOwn() throws IOException {
        LabBackup.save(alpha, backup);
        LabBackup.save(alpha, backup);
        Path thesis = Files.writeString(root.resolve("thesis.tex"), "words");

        assertThatThrownBy(() -> LabBackup.save(alpha, thesis)).hasMessageContaining("is not a file that");
        assertThatThrownBy(() -> LabBackup.save(lab("beta", Optional.empty()), backup))
                .hasMessageContaining("another lab");
        assertThatThrownBy(() -> restore(alpha)).hasMessageContaining("replaces nothing");
        assertThat(thesis).hasContent("words");
    }

    @Test
    void aDamagedBackupIsRefusedAndLeavesNoLab() throws IOException {
        LabBackup.save(alpha, backup);
        byte[] whole = Files.readAllBytes(backup);
        // The list at the end of a ZIP file is not read.
        int content = new String(whole, ISO_8859_1).indexOf("PK\1\2");
        FavorHome moved = home("moved");
        var random = new Random(1);
        for (int round = 0; round < 40; round++) {
            Files.write(backup, Arrays.copyOf(whole, random.nextInt(content)));
            assertThatThrownBy(() -> restore(moved))
                    .isInstanceOf(FavorException.class)
                    .hasMessageContaining("alpha.zip");
        }
        whole[content - 100] ^= 1;
        Files.write(backup, whole);
        assertThatThrownBy(() -> restore(moved)).hasMessageContaining("is damaged");
        assertThat(LabFolder.in(moved).root()).doesNotExist();
    }

    @Test
    void aBackupCannotPutFilesElsewhere() throws IOException {
        Backups.ofFormat(1, backup, "../../stray");
        assertThatThrownBy(() -> restore(home("moved"))).hasMessageContaining("stray file");
        assertThat(root.resolve("moved/stray")).doesNotExist();
    }

    private String restore(FavorHome home, String... options) throws IOException {
        RestoreCommand command = CommandLine.populateCommand(
                new RestoreCommand(),
                Stream.concat(Stream.of(backup.toString()), Stream.of(options)).toArray(String[]::new));
        String said = String.join("\n", command.restore(home));
        if (LabFolder.in(home).exists()) {
            try (var operator = new OperatorSession(LabFolder.in(home))) {
                operator.actions.confirm();
            }
        }
        return said;
    }

    private FavorHome home(String name) throws IOException {
        return new FavorHome(FileTrees.createPrivate(root.resolve(name)));
    }

    private FavorHome lab(String name, Optional<Invitation> invitation) throws IOException {
        FavorHome home = home(name);
        Address address = freeAddress();
        LabFolder.in(home).create(name, address, address, Optional.empty(), invitation, "operator", home.userKey());
        return home;
    }

    private FavorHome user(String name, Invitation invitation) throws IOException {
        FavorHome home = home(name);
        Enrolment.joinAsMember(invitation, home.userKey());
        return home;
    }

    private Invitation invite(Role role, String name) throws IOException {
        try (var operator = new OperatorSession(LabFolder.in(alpha))) {
            return operator.actions.invite(role, name, 1, Duration.ofDays(1));
        }
    }

    private LabPeer start(FavorHome home) throws IOException {
        peers.add(LabPeer.start(LabFolder.in(home)));
        return peers.get(peers.size() - 1);
    }

    private void stop(LabPeer peer) {
        peers.remove(peer);
        peer.close();
    }

    private static LabStatus.Lab about(LabPeer asked) throws IOException {
        return asked.ask(core -> core.status(EventLoop.now())).labs().get(0);
    }

    private static Address knownAddress(FavorHome home) {
        try (MemberDatabase memberDatabase =
                LabFolder.in(home).memberDatabase(LabFolder.in(home).authority().lab())) {
            return memberDatabase.with(tables -> tables.labs().named("alpha").address());
        }
    }

    private static String addressOf(FavorHome home) throws IOException {
        return LabFolder.in(home).settings().listen().toString();
    }

    private static Address freeAddress() {
        return new Address("127.0.0.1", Rig.freePorts());
    }
}
