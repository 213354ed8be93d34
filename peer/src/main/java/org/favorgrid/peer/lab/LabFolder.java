package org.favorgrid.peer.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Enrolment;
import org.favorgrid.transport.link.IntroducedLab;
import org.favorgrid.transport.link.JoinedGrid;

/** The folder that holds a lab's keys, settings and databases. It also creates a new lab there. */
public record LabFolder(Path root) {
    public static LabFolder in(FavorHome home) {
        return new LabFolder(home.peer());
    }

    public Path authorityFile() {
        return root.resolve("lab.key");
    }

    /** The peer's own certificate, by which its operator is known too. */
    public Path credentialsFile() {
        return root.resolve("peer.key");
    }

    public Path settingsFile() {
        return root.resolve("peer.toml");
    }

    public Path membersFile() {
        return root.resolve("members.db");
    }

    public Path ledgerFile() {
        return root.resolve("ledger.db");
    }

    public Path historyFile() {
        return root.resolve("history.db");
    }

    /** Holds the jobs that users have submitted. */
    public Path spool() {
        return root.resolve("spool");
    }

    /** The settings are written last, so a lab whose making was cut short can be made again. */
    public boolean exists() {
        return Files.exists(settingsFile());
    }

    public LabAuthority authority() {
        requireLab();
        return LabAuthority.load(authorityFile());
    }

    public PeerSettings settings() throws IOException {
        requireLab();
        return PeerSettings.read(settingsFile());
    }

    public MemberDatabase memberDatabase(LabChain lab) {
        return new MemberDatabase(membersFile(), lab);
    }

    public LedgerDatabase ledger() {
        return new LedgerDatabase(ledgerFile());
    }

    /** Founds a lab that advertises one address. */
    public LabAuthority create(
            String name,
            Address listen,
            Address advertise,
            Optional<Address> web,
            Optional<Invitation> invitation,
            String operator,
            Path userFile)
            throws IOException {
        return create(name, listen, List.of(advertise), web, invitation, operator, userFile);
    }

    /**
     * Founds a lab, in a grid of its own or in the inviter's.
     *
     * @param userFile where the operator's credentials as its first user go
     */
    public LabAuthority create(
            String name,
            Address listen,
            List<Address> advertised,
            Optional<Address> web,
            Optional<Invitation> invitation,
            String operator,
            Path userFile)
            throws IOException {
        if (exists()) {
            throw new FavorException(
                    "lab %s already lives in %s. Run it with `favor peer`, or set another FAVOR_HOME for a second lab."
                            .formatted(authority().lab().name(), root));
        }
        FileTrees.createPrivate(root);
        LabAuthority authority;
        List<IntroducedLab> members = List.of();
        if (invitation.isPresent()) {
            JoinedGrid grid = Enrolment.joinAsLab(invitation.get(), name, advertised.get(0), authorityFile());
            authority = grid.authority();
            members = grid.labs();
        } else if (Files.exists(authorityFile())) {
            // A key is never replaced: it is the lab.
            authority = LabAuthority.load(authorityFile());
        } else {
            authority = LabAuthority.found(name);
            authority.save(authorityFile());
        }
        Address local = PeerSettings.local(listen);
        Credentials user = authority.issue(Role.USER, operator, local);
        try (MemberDatabase memberDatabase = memberDatabase(authority.lab())) {
            Map<LabChain, Address> introduced = new LinkedHashMap<>();
            for (IntroducedLab member : members) {
                LabChain lab = LabChain.fromPem(member.chainPem());
                if (lab.founder().equals(authority.lab().founder())
                        && !lab.id().equals(authority.lab().id())) {
                    introduced.put(lab, Address.parse(member.address()));
                }
            }
            memberDatabase.change(tables -> introduced.forEach(tables.labs()::meet));
            // Inviter and invited accept each other. Every other lab waits for the operator.
            authority.lab().inviters().stream()
                    .findFirst()
                    .ifPresent(inviter -> memberDatabase.change(tables -> tables.labs()
                            .decide(inviter, KnownLabTable.Decision.GRANTED, KnownLabTable.Decision.GRANTED)));
            memberDatabase.change(
                    tables -> tables.members().add(user.keyFingerprint(), Role.USER, operator, Instant.now()));
        }
        user.save(userFile);
        PeerSettings.writeNew(settingsFile(), listen, advertised, web);
        return authority;
    }

    public void requireLab() {
        if (!exists()) {
            throw new FavorException(
                    "there is no lab in " + root + ". Make one with `favor peer init NAME --listen HOST:PORT`.");
        }
    }
}
