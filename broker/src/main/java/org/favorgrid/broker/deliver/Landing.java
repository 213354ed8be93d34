package org.favorgrid.broker.deliver;

import java.util.Optional;
import java.util.OptionalInt;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.JobPaths;

/** The rules that say whether one output may take its place. They see only the facts given. */
final class Landing {
    /**
     * All that bears on one output.
     *
     * @param now what is at its path at home, as {@link Entry#content}
     * @param named the command or -o names the path, or a folder that holds it
     * @param planned what was there when the run was planned, if the run took note of it
     * @param untouched it is still as it was then
     * @param ours it is still as this job last wrote it
     * @param writer another task of this job whose result wrote it
     * @param appender a task that has appended to it
     */
    record Facts(
            int task,
            Entry output,
            boolean append,
            String now,
            boolean named,
            Optional<FileTable.Planned> planned,
            boolean untouched,
            boolean ours,
            OptionalInt writer,
            OptionalInt appender) {}

    private static final String NOTHING = Entry.deleted("x").content();
    private static final String APART =
            "; tasks must be independent, so give each its own files or join the two lines with &&";

    private Landing() {}

    /** Why not, if it may not. */
    static Optional<String> refusal(Facts facts) {
        String path = facts.output().path();
        boolean changes = facts.append()
                ? facts.output().blob().size() > 0
                : !facts.output().content().equals(facts.now());
        if (!facts.append() && facts.appender().orElse(Integer.MAX_VALUE) < facts.task()) {
            return Optional.of("task %d appends to %s and task %d then replaces it%s"
                    .formatted(facts.appender().getAsInt(), path, facts.task(), APART));
        }
        if (!changes) {
            return Optional.empty();
        }
        if (facts.writer().isPresent() && facts.append() && facts.writer().getAsInt() > facts.task()) {
            return Optional.of("task %d appends to %s and task %d then replaces it%s"
                    .formatted(facts.task(), path, facts.writer().getAsInt(), APART));
        }
        if (facts.writer().isPresent() && !facts.append()) {
            int other = facts.writer().getAsInt();
            return Optional.of(
                    "task %d and task %d wrote different bytes to %s; give each task an output of its own, or append with >>"
                            .formatted(Math.min(other, facts.task()), Math.max(other, facts.task()), path));
        }
        Optional<Integer> reader = facts.planned().stream()
                .flatMap(planned -> planned.readers().stream())
                .filter(task -> task != facts.task())
                .findFirst();
        if (reader.isPresent()) {
            return Optional.of("task %d changed %s, which is an input of task %d%s"
                    .formatted(facts.task(), path, reader.get(), APART));
        }
        if (facts.now().equals(NOTHING)) {
            return Optional.empty();
        }
        if (facts.planned().filter(FileTable.Planned::program).isPresent()) {
            return Optional.of("it would change " + path + ", a program that the job runs; write to another name");
        }
        if (facts.append() || facts.ours() || (facts.named() && facts.untouched())) {
            return Optional.empty();
        }
        return Optional.of(
                facts.named() || (facts.planned().isPresent() && !facts.untouched())
                        ? path + " was edited while the job ran, and was left as it is; run again to replace it"
                        : path
                                + " already exists, and neither the command nor -o names it; to replace it, name it with -o, and to add to it, with -i too");
    }

    /**
     * Whether a link stays in the job folder whatever else is there. A ".." after a name could climb out through
     * another link.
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
