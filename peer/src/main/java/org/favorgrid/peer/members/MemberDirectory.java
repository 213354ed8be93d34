package org.favorgrid.peer.members;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;

/** Names the users and labs that the lab's records mention, as of one moment, and says which have been removed since. */
public final class MemberDirectory {
    private static final int ID_CHARS = 8;

    /** A name in a report. */
    public record Name(String text, boolean removed) {
        public static Name of(String text) {
            return new Name(text, false);
        }

        public Name withText(String other) {
            return new Name(other, removed);
        }

        /** For people to read. Data for programs has the mark in a field of its own. */
        public String marked() {
            return removed ? text + " (removed)" : text;
        }
    }

    private final LabId self;
    private final Map<LabId, Name> labs = new HashMap<>();
    private final Set<String> users;
    private final Map<String, Integer> userNumbers;
    private final Map<String, Integer> groupNumbers;

    public MemberDirectory(LabChain self, MemberDatabase.Tables tables) {
        this.self = self.id();
        tables.labs().all().forEach(lab -> labs.put(lab.id(), new Name(lab.name(), true)));
        tables.labs().welcome().forEach(lab -> labs.put(lab.id(), Name.of(lab.name())));
        labs.put(self.id(), Name.of(self.name()));
        users = Set.copyOf(tables.members().names(Role.USER));
        userNumbers = tables.members().numbersWithRemoved(Role.USER);
        groupNumbers = tables.groups().numbers();
    }

    public LabId self() {
        return self;
    }

    /** A lab that was deleted to make room goes by the start of its id. */
    public Name lab(LabId id) {
        return labs.getOrDefault(id, new Name(id.hex().substring(0, ID_CHARS), true));
    }

    /** Another lab's user counts as removed when that lab is. */
    public Name user(LabId lab, String name) {
        return new Name(name, lab.equals(self) ? !users.contains(name) : lab(lab).removed());
    }

    /** The number by which the pages show one of this lab's users to viewers. */
    public String anonymousUser(String name) {
        return userNumbers.containsKey(name) ? "User " + userNumbers.get(name) : "Former user";
    }

    public String anonymousGroup(String name) {
        return groupNumbers.containsKey(name) ? "Group " + groupNumbers.get(name) : "Former group";
    }
}
