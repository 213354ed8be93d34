package org.favorgrid.peer.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.RefusedException;

/** A backup that has been unpacked in a work folder, and can be installed as this machine's lab. */
public final class UnpackedBackup {
    public final LabFolder folder;

    private final BackupFile.Label label;
    private final LabAuthority authority;

    /** Opens every part, so that one from a newer release is refused before anything has changed. */
    public UnpackedBackup(Path file, Path workFolder, IOConsumer<Path> checkHistory) throws IOException {
        label = BackupFile.unpack(file, workFolder);
        folder = new LabFolder(workFolder);
        try {
            authority = folder.authority();
            folder.settings();
            folder.memberDatabase(authority.lab()).close();
            folder.ledger().close();
            checkHistory.accept(folder.historyFile());
            operator();
        } catch (FavorException e) {
            throw new FavorException(String.valueOf(e.getMessage()).replace(workFolder + "/", "in " + file + ", "), e);
        }
    }

    public String describe() {
        try (MemberDatabase database = folder.memberDatabase(authority.lab())) {
            return database.with(tables -> "The backup is of lab %s at %s, with %s, %s and %s."
                    .formatted(
                            authority.lab().name(),
                            label.taken(),
                            Texts.count(tables.members().names(Role.WORKER).size(), "worker"),
                            Texts.count(tables.members().names(Role.USER).size(), "user"),
                            Texts.count(tables.labs().all().size(), "other lab")));
        }
    }

    public void requirePeerGone() throws IOException {
        Address address = folder.settings().advertise();
        try {
            AdmissionProbe.say(
                    authority.issue(Role.PEER, authority.lab().name(), address),
                    address,
                    authority.lab().id());
        } catch (RefusedException e) {
            // It proved to be the lab's peer before it said no.
        } catch (IOException e) {
            return;
        }
        throw new FavorException(
                "the peer of lab %s still runs at %s. Stop it first, or only try the backup with --check."
                        .formatted(authority.lab().name(), address));
    }

    /** Makes the backup the latest copy of the lab, and returns how many invitations it withdrew. */
    public int takeOver(Address former, boolean keepInvitations) {
        try (var operator = new OperatorSession(folder)) {
            operator.actions.restored(label.taken(), former);
            return keepInvitations ? 0 : operator.actions.withdraw(any -> true);
        }
    }

    /** Installs the lab. It appears in one step, and last, so a restore that was cut short can be repeated. */
    public void land(FavorHome home, Address peer) throws IOException {
        Optional<Credentials> operator = operator();
        if (operator.isPresent()) {
            LabId lab = authority.lab().id();
            Credentials.setAside(home.userKey(), Optional.of(lab));
            // Someone who is already a user of the lab stays who they are.
            (home.hasJoined() ? Optional.of(Credentials.load(home.userKey())) : operator)
                    .filter(own -> own.lab().id().equals(lab))
                    .orElse(operator.get())
                    .withPeer(peer)
                    .save(home.userKey());
            Files.delete(folder.root().resolve(BackupFile.USER_KEY));
        }
        FileTrees.sync(folder.settingsFile());
        FileTrees.sync(folder.root());
        Files.move(folder.root(), LabFolder.in(home).root(), StandardCopyOption.ATOMIC_MOVE);
        FileTrees.sync(home.root());
    }

    private Optional<Credentials> operator() {
        return Optional.of(folder.root().resolve(BackupFile.USER_KEY))
                .filter(Files::exists)
                .map(Credentials::load);
    }
}
