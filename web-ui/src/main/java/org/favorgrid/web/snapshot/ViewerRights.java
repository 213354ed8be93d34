package org.favorgrid.web.snapshot;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.jspecify.annotations.Nullable;

/** What someone may be told. A worker's name is often its machine's or its owner's, so viewers get numbers for those too. */
final class ViewerRights {
    /** Attributes that say what a machine can do, and not whose it is, where it is or who is at it. */
    private static final Pattern IMPERSONAL = Pattern.compile(
            "os|arch|glibc|cores|cpus|gpus|memory|disk|dedicated|sandbox|version|opsys(andver|majorver)?|mips|kflops"
                    + "|key_healthy|(python|r|octave|matlab|java)(_version|_major|_minor)?",
            Pattern.CASE_INSENSITIVE);

    final boolean isOperator;

    private final MemberSnapshot roster;
    private final Map<String, Integer> owners = new HashMap<>();

    ViewerRights(boolean isOperator, MemberSnapshot roster) {
        this.isOperator = isOperator;
        this.roster = roster;
    }

    String host(String name) {
        return isOperator ? name : numbered("Host", roster.workers().get(name));
    }

    String user(String name) {
        return isOperator ? name : numbered("User", roster.users().get(name));
    }

    /** Owners are numbered in the order in which they are asked for. */
    String owner(String name) {
        return isOperator || name.isEmpty()
                ? name
                : numbered("Owner", owners.computeIfAbsent(name, key -> owners.size() + 1));
    }

    /** For text that anyone wrote, or that may quote what they wrote. */
    String either(String forOperator, String forViewer) {
        return isOperator ? Texts.printable(forOperator) : forViewer;
    }

    boolean maySee(String attribute) {
        return isOperator || IMPERSONAL.matcher(attribute).matches();
    }

    private static String numbered(String kind, @Nullable Integer number) {
        return number == null ? "Former " + kind.toLowerCase(Locale.ROOT) : kind + " " + number;
    }
}
