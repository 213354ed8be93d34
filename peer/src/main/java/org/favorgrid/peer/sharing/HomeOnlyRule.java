package org.favorgrid.peer.sharing;

import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.base.Texts;

/**
 * Whose jobs the operator keeps from going to other labs.
 *
 * @param users their jobs stay even when that does not hold for everyone
 */
public record HomeOnlyRule(boolean everyone, Set<String> users) {
    public static final HomeOnlyRule NONE = new HomeOnlyRule(false, Set.of());

    public HomeOnlyRule {
        users = Set.copyOf(users);
    }

    public boolean covers(String user) {
        return everyone || users.contains(user);
    }

    /** One sentence for the operator. */
    public String describe() {
        if (everyone) {
            return "All of this lab's jobs stay at home.";
        }
        return users.isEmpty()
                ? "No user's jobs are kept at home."
                : "The jobs of " + Texts.brief(String.join(", ", new TreeSet<>(users)), 1000) + " stay at home.";
    }
}
