package org.favorgrid.web.snapshot;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.web.access.Viewer;
import org.jspecify.annotations.Nullable;

/**
 * Decides what someone who looks at the pages may see. An operator sees everything. Anyone else gets numbers in place
 * of the names of users, owners and workers, since a worker is often named after its machine or its owner. A user who
 * has signed in sees their own name, and everything about their own jobs.
 */
final class ViewerRights {
    /** Attributes that say what a machine can do, and not whose it is, where it is or who is at it. */
    private static final Pattern IMPERSONAL = Pattern.compile(
            "os|arch|glibc|cores|cpus|gpus|memory|disk|dedicated|sandbox|version|opsys(andver|majorver)?|mips|kflops"
                    + "|key_healthy|(python|r|octave|matlab|java)(_version|_major|_minor)?",
            Pattern.CASE_INSENSITIVE);

    final boolean isOperator;

    final Viewer viewer;
    private final MemberSnapshot members;
    private final Map<String, Integer> owners = new HashMap<>();

    ViewerRights(Viewer viewer, MemberSnapshot members) {
        this.viewer = viewer;
        this.members = members;
        isOperator = viewer.isOperator();
    }

    /** The rights that hide nothing, for what belongs to a job that the viewer may see in full. */
    ViewerRights full() {
        return isOperator ? this : new ViewerRights(Viewer.OPERATOR, members);
    }

    String worker(String name) {
        return isOperator ? name : numbered("Host", members.workers().get(name));
    }

    String user(String name) {
        return isOperator || name.equals(viewer.user())
                ? name
                : numbered("User", members.users().get(name));
    }

    /** Owners are numbered in the order in which they are asked for. */
    String owner(String name) {
        return isOperator || name.isEmpty()
                ? name
                : numbered("Owner", owners.computeIfAbsent(name, key -> owners.size() + 1));
    }

    /** Chooses between two texts. Use it for whatever a person wrote, or may be quoted in. */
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
