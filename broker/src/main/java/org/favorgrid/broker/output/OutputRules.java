package org.favorgrid.broker.output;

import java.util.Optional;
import java.util.OptionalInt;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;

/** Decides whether one output may replace what is at its path in the job folder. It does no I/O, and sees only the facts given. */
final class OutputRules {
    /**
     * The facts that decide whether one output may be placed.
     *
     * @param now what is at the output's path in the job folder, as {@link ManifestEntry#content}
     * @param known whether the task saw what was there, or the command or -o names the path
     * @param edited whether someone has changed the file since the task could have seen it
     * @param ours whether the file is still as this job last wrote it
     * @param replaces whether the line's {@code >} or -o says that the file is to be written anew
     * @param writer another task of this phase whose result wrote the file, or zero for a task that a stream has
     *     forgotten
     * @param appender a task of this phase that has appended to the file
     */
    record Facts(
            int task,
            ManifestEntry output,
            String now,
            boolean known,
            boolean edited,
            boolean ours,
            boolean replaces,
            OptionalInt writer,
            OptionalInt appender) {
        boolean append() {
            return output.kind() == ManifestEntry.Kind.APPENDED;
        }
    }

    private static final String NOTHING = ManifestEntry.deleted("x").content();
    private static final String APART =
            "; give each task files of its own, or put a line that is just `wait` between the two";

    private OutputRules() {}

    /** Returns why the output may not be placed, if it may not. */
    static Optional<String> refusal(Facts facts) {
        String path = JobPaths.forUser(facts.output().path());
        boolean changes = facts.append()
                ? facts.output().blob().size() > 0
                : !facts.output().content().equals(facts.now());
        if (!facts.append() && facts.appender().orElse(Integer.MAX_VALUE) < facts.task()) {
            return Optional.of("task %d appends to %s and task %d then replaces it%s"
                    .formatted(facts.appender().getAsInt(), path, facts.task(), APART));
        }
        if (!changes) {
            // Equal contents are not enough. Had the two tasks run one after the other, the second might have added to
            // the file, or left it alone.
            return facts.writer().isPresent() && facts.output().kind() == ManifestEntry.Kind.FILE && !facts.replaces()
                    ? Optional.of(
                            ("%s both made %s; pass --append %s if they add to it, or --in-place if they share it as a lock;"
                                            + " if each writes it anew, give it to -o with all the other outputs, since only those then come back")
                                    .formatted(both(facts), path, Texts.quoted(path)))
                    : Optional.empty();
        }
        if (facts.writer().isPresent() && facts.append() && facts.writer().getAsInt() > facts.task()) {
            return Optional.of("task %d appends to %s and task %d then replaces it%s"
                    .formatted(facts.task(), path, facts.writer().getAsInt(), APART));
        }
        if (facts.writer().isPresent() && !facts.append()) {
            return Optional.of(
                    "%s wrote different bytes to %s; give each task an output of its own, pass --append %s if they add to it, or --in-place if they share it, as a lock or a database"
                            .formatted(both(facts), path, Texts.quoted(path)));
        }
        if (facts.now().equals(NOTHING) || facts.append() || facts.ours()) {
            return Optional.empty();
        }
        if (facts.edited()) {
            return Optional.of(path + " was edited while the job ran, and was left as it is; run again to replace it");
        }
        return facts.known()
                ? Optional.empty()
                : Optional.of(
                        path
                                + " already exists, and the task did not see it; to replace it, name it with -o, and to show it to the task, with -i");
    }

    private static String both(Facts facts) {
        int other = facts.writer().getAsInt();
        return other == 0
                ? "two items' tasks"
                : "task %d and task %d".formatted(Math.min(other, facts.task()), Math.max(other, facts.task()));
    }

    /**
     * Returns whether a link stays inside the job folder, whatever other links are there. A ".." after a name is
     * refused, since that name could be a link that leads out.
     */
    static boolean staysInside(String link, String target, String jobFolder) {
        if (target.startsWith("/")) {
            return JobPaths.isWithin(target, jobFolder) && !(target + "/").contains("/../");
        }
        int depth = (int) link.chars().filter(c -> c == '/').count();
        boolean descending = false;
        for (String part : target.split("/", -1)) {
            if (part.equals("..") && (descending || --depth < 0)) {
                return false;
            }
            descending |= !part.equals("..") && !part.equals(".") && !part.isEmpty();
        }
        return true;
    }
}
