package org.favorgrid.peer.members;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/**
 * The database of the lab's members, its invitations and the other labs that it knows. The running peer and the
 * operator's commands share it, and many threads may use it.
 */
public final class MemberDatabase implements AutoCloseable {
    /** Its tables, for the length of one {@link MemberDatabase#with}. */
    public record Tables(
            MemberTable members,
            UserKeyTable keys,
            GroupTable groups,
            InvitationTable invitations,
            KnownLabTable labs,
            ConsentTable consent,
            ContactTable contacts,
            MemberSettingsTable controls,
            QueueTable queue,
            ChangeLog changes,
            LoginTokens logins,
            PeerEpochs epochs) {
        /** Stores a lab's contact, and adds the lab, with no grant, if it is new. */
        public KnownLabTable.Lab meet(VerifiedContact contact) {
            contacts.save(contact.lab().id(), contact.version(), contact.signed());
            return labs.meet(contact.lab(), contact.contact().addresses().get(0));
        }

        /** Records a restore. It voids all login links, since any of them may have been used after the backup. */
        public void restored(Address former, Instant now) {
            epochs.restored(former, now);
            logins.spendAll();
        }

        /** A lab's invitation goes with it, since whoever joins with one is sent this lab's jobs. A member's stays open for others. */
        public void remove(Role role, String name) {
            if (role == Role.PEER) {
                KnownLabTable.Lab lab = labs.named(name);
                labs.setMembership(lab.id(), KnownLabTable.Membership.REMOVED);
                labs.makeRoom();
                invitations.withdrawThoseUsedBy(lab.id().hex());
                return;
            }
            controls.forget(role, name);
            if (role == Role.USER) {
                groups.assign(name, Optional.empty());
                invitations.withdrawUnusedOf(name);
            }
            members.require(role, name).forEach(member -> members.remove(member.key()));
        }
    }

    private final Database database;
    private final Tables tables;

    public MemberDatabase(Path file, LabChain self) {
        database = Database.open(file, Database.migrationsOf(MemberDatabase.class));
        var members = new MemberTable(database);
        tables = new Tables(
                members,
                new UserKeyTable(database, members),
                new GroupTable(database, members),
                new InvitationTable(database),
                new KnownLabTable(database, self),
                new ConsentTable(database, members),
                new ContactTable(database),
                new MemberSettingsTable(database, members),
                new QueueTable(database, self.id()),
                new ChangeLog(database),
                new LoginTokens(database),
                new PeerEpochs(database));
    }

    /** Runs one transaction. */
    public synchronized <T> T with(Function<Tables, T> work) {
        try {
            T result = work.apply(tables);
            database.commit();
            return result;
        } finally {
            database.rollBack();
        }
    }

    /** Runs one transaction, and keeps other processes from writing between what it reads and what it writes. */
    public void changeExclusively(Consumer<Tables> work) {
        change(all -> {
            database.begin();
            work.accept(all);
        });
    }

    public void change(Consumer<Tables> work) {
        with(all -> {
            work.accept(all);
            return true;
        });
    }

    @Override
    public synchronized void close() {
        database.close();
    }
}
