package org.favorgrid.cli.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.lab.ContactExchange;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How real peers learn where other labs are. */
class ContactsTest {
    @TempDir
    Path root;

    private final Map<LabFolder, LabPeer> peers = new HashMap<>();

    @AfterEach
    void stopAll() {
        peers.values().forEach(LabPeer::close);
    }

    @Test
    void aLabMeetsTheOthersThoughItsInviterHasGone() throws IOException {
        LabFolder alpha = lab("alpha", Optional.empty());
        start(alpha);
        LabFolder beta = lab("beta", Optional.of(invite(alpha)));
        LabFolder gamma = lab("gamma", Optional.of(invite(alpha)));
        peers.remove(alpha).close();

        start(beta);
        start(gamma);

        Rig.eventually().until(() -> online(beta).equals(List.of("gamma")));
    }

    @Test
    void whenBothLabsHaveMovedAMailedContactJoinsThemAgain() throws IOException {
        LabFolder alpha = lab("alpha", Optional.empty());
        start(alpha);
        LabFolder beta = lab("beta", Optional.of(invite(alpha)));
        try (var sender = new OperatorSession(alpha);
                var receiver = new OperatorSession(beta)) {
            String old = contactOf(sender);
            peers.remove(alpha).close();
            Address moved = move(alpha);
            move(beta);
            assertThatThrownBy(new ContactExchange(sender)::own).hasMessageContaining("has not run at " + moved);
            start(alpha);
            start(beta);
            String mail = contactOf(sender).replaceAll(".{60}", "> $0\r\n");
            var exchange = new ContactExchange(receiver);

            assertThatThrownBy(() -> exchange.add(mail.substring(0, 400), "mail.txt"))
                    .hasMessageStartingWith("mail.txt holds no contact");
            assertThat(online(beta)).isEmpty();
            assertThat(exchange.add(mail, "mail.txt")).contains("is at " + moved);
            assertThat(exchange.add(old, "old.txt")).contains("already has");
        }

        peers.get(beta).reloadMembers();

        Rig.eventually()
                .until(() ->
                        online(alpha).equals(List.of("beta")) && online(beta).equals(List.of("alpha")));
    }

    private LabFolder lab(String name, Optional<Invitation> invitation) throws IOException {
        var folder = new LabFolder(root.resolve(name));
        var address = new Address("127.0.0.1", Rig.freePorts());
        folder.create(name, address, address, Optional.empty(), invitation, "operator", root.resolve(name + ".key"));
        return folder;
    }

    private void start(LabFolder folder) throws IOException {
        peers.put(folder, LabPeer.start(folder));
    }

    private List<String> online(LabFolder folder) throws IOException {
        return peers.get(folder).ask(core -> core.status(EventLoop.now())).labs().stream()
                .filter(LabStatus.Lab::online)
                .map(LabStatus.Lab::name)
                .toList();
    }

    /** A peer signs its contact a moment after it starts. */
    private static String contactOf(OperatorSession operator) {
        return Rig.eventually()
                .ignoreException(FavorException.class)
                .until(() -> new ContactExchange(operator).own().signed().text(), text -> true);
    }

    private static Address move(LabFolder folder) throws IOException {
        var address = new Address("127.0.0.1", Rig.freePorts());
        PeerSettings.readdress(folder.settingsFile(), address, List.of(address), Optional.empty());
        return address;
    }

    private static Invitation invite(LabFolder folder) throws IOException {
        try (var operator = new OperatorSession(folder)) {
            return operator.actions.invite(Role.PEER, "guest", 1, Duration.ofDays(1));
        }
    }
}
