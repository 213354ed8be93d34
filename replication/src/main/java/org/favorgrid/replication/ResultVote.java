package org.favorgrid.replication;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.protocol.LabId;

/** Compares the results that different labs gave for one task, and decides which is right or where to run it again. */
public final class ResultVote {
    /** What to do next. */
    public sealed interface Verdict {
        /**
         * The task must run once more.
         *
         * @param notIn labs whose result would add nothing
         */
        record Again(Set<LabId> notIn, String reason) implements Verdict {}

        /**
         * One of the votes is the task's result.
         *
         * @param winner the index of that vote
         * @param wrong labs that others have outvoted
         * @param remark a note for the user, or an empty string
         */
        record Settled(int winner, Set<LabId> wrong, String remark) implements Verdict {}

        /** Two labs each repeat their own result, and no third can say which is right. */
        record Deadlocked() implements Verdict {}
    }

    /** One result. Equal digests mean equal standard output and files. */
    public record Vote(LabId lab, String digest) {}

    private static final String NOT_REPEATABLE =
            "not repeatable: it gave a different result each time, so --verify could not check it";

    private ResultVote() {}

    /** The available labs are those that have a worker for the job now. */
    public static Verdict judge(List<Vote> votes, LabId home, Set<LabId> available) {
        Set<LabId> voted = votes.stream().map(Vote::lab).collect(Collectors.toSet());
        boolean anotherLab = !voted.containsAll(available);
        int atHome = IntStream.range(0, votes.size())
                .filter(at -> votes.get(at).lab().equals(home))
                .findFirst()
                .orElse(-1);
        if (votes.stream().map(Vote::digest).distinct().count() == 1) {
            if (voted.size() > 1) {
                return new Verdict.Settled(Math.max(0, atHome), Set.of(), "");
            }
            return atHome >= 0 && !anotherLab
                    ? new Verdict.Settled(
                            atHome,
                            Set.of(),
                            "ran in your own lab, and no other lab was there to repeat it for --verify")
                    : new Verdict.Again(voted, "--verify needs a run in a second lab");
        }
        if (votes.stream().distinct().count() > voted.size()) {
            // One lab has disagreed with itself, as it would if it made its results up.
            int other = IntStream.range(0, votes.size())
                    .filter(at -> votes.stream()
                                    .filter(vote ->
                                            vote.lab().equals(votes.get(at).lab()))
                                    .count()
                            == 1)
                    .findFirst()
                    .orElse(0);
            return new Verdict.Settled(atHome >= 0 ? atHome : other, Set.of(), NOT_REPEATABLE);
        }
        if (votes.size() == 2) {
            Set<LabId> notIn = available.contains(home)
                    ? available.stream().filter(lab -> !lab.equals(home)).collect(Collectors.toSet())
                    : anotherLab ? voted : Set.of();
            return new Verdict.Again(notIn, "two labs disagreed, and a third run must settle it");
        }
        for (int at = 0; at < votes.size(); at++) {
            String digest = votes.get(at).digest();
            List<LabId> agreeing = votes.stream()
                    .filter(vote -> vote.digest().equals(digest))
                    .map(Vote::lab)
                    .toList();
            // Another lab proves nothing by repeating its own result, but the job's own lab does.
            if (agreeing.size() > 1
                    && (agreeing.contains(home) || Set.copyOf(agreeing).size() > 1)) {
                Set<LabId> wrong =
                        voted.stream().filter(lab -> !agreeing.contains(lab)).collect(Collectors.toSet());
                return wrong.contains(home)
                        ? new Verdict.Settled(atHome, Set.of(), NOT_REPEATABLE)
                        : new Verdict.Settled(at, wrong, "");
            }
        }
        return voted.size() < votes.size() && atHome < 0
                ? new Verdict.Deadlocked()
                : new Verdict.Settled(Math.max(0, atHome), Set.of(), NOT_REPEATABLE);
    }
}
