package org.favorgrid.broker.core;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.TaskNeeds;

/** Builds the message that says why a job has no usable slot, from the reasons that the labs report. */
final class WaitReasons {
    private static final int MAX_CAUSES = 3;

    private WaitReasons() {}

    /** Says why a job has no usable slot. If some workers match and are only held up for now, it mentions those alone. */
    static String of(TaskNeeds needs, List<ExclusionReason> reported) {
        List<ExclusionReason> all = merged(reported);
        List<ExclusionReason> temporary =
                all.stream().filter(each -> each.cause().passes()).toList();
        if (temporary.isEmpty()) {
            int workers = all.stream().mapToInt(ExclusionReason::workers).sum();
            return all.stream()
                    .limit(MAX_CAUSES)
                    .map(each -> lasting(needs, each, workers))
                    .collect(Collectors.joining("; "));
        }
        int slots = temporary.stream().mapToInt(ExclusionReason::slots).sum();
        String matching = slots == 1 ? "1 slot matches, " : Texts.count(slots, "slot") + " match, ";
        return temporary.size() == 1
                ? matching + (slots == 1 ? "" : "all ") + temporary(temporary.get(0))
                : matching
                        + temporary.stream()
                                .limit(MAX_CAUSES)
                                .map(each -> each.slots() + " " + temporary(each))
                                .collect(Collectors.joining(", "));
    }

    /** Names the quota that keeps a job from free slots, if there is one. */
    static Optional<String> quota(List<ExclusionReason> reported) {
        return reported.stream()
                .filter(each -> each.cause() == ExclusionReason.Cause.RESOURCE_IN_USE
                        || each.cause() == ExclusionReason.Cause.USER_LIMIT)
                .findFirst()
                .map(each -> each.cause() == ExclusionReason.Cause.USER_LIMIT
                        ? "the lab's operator allows you " + Texts.count(each.largest(), "slot") + " at once"
                        : "it waits for `" + each.subject() + "`: "
                                + (each.detail().isEmpty()
                                        ? "the lab has " + each.largest() + ", and too few are free"
                                        : each.detail()));
    }

    /** Mentions the further slots that a job could have if they were not held up. */
    static String heldUpSlots(List<ExclusionReason> reported) {
        return merged(reported).stream()
                .filter(each -> each.cause().passes() && each.slots() > 0)
                .limit(MAX_CAUSES)
                .map(each -> "; " + each.slots() + " more " + (each.slots() == 1 ? "is " : "are ") + temporary(each))
                .collect(Collectors.joining());
    }

    private static List<ExclusionReason> merged(List<ExclusionReason> reported) {
        Map<List<Object>, ExclusionReason> alike = new LinkedHashMap<>();
        reported.forEach(each -> alike.merge(List.of(each.cause(), each.subject()), each, ExclusionReason::plus));
        return alike.values().stream()
                .sorted(Comparator.comparingInt(each -> -each.workers()))
                .toList();
    }

    private static String temporary(ExclusionReason held) {
        String why = held.detail().isEmpty() ? "" : " (" + held.detail() + ")";
        return switch (held.cause()) {
            case OWNER ->
                held.workers() == 1
                        ? "in use by " + (held.slots() == 1 ? "its" : "their") + " owner" + why
                        : "in use by their owners";
            case SET_ASIDE -> "set aside for now" + why;
            case DISABLED -> "disabled by the lab's operator";
            case DRAINING -> "being drained";
            case LENDING_HOURS -> "lent only at other times (" + held.subject() + ", by the lender's clock)";
            default -> "paused";
        };
    }

    private static String lasting(TaskNeeds needs, ExclusionReason unmet, int all) {
        boolean every = unmet.workers() == all;
        String some = all == 1
                ? "the only worker"
                : every ? "all " + all + " workers" : unmet.workers() + " of " + all + " workers";
        Function<String, String> best = amount -> all == 1
                ? "the only worker has " + amount
                : every
                        ? "the largest of " + all + " workers has " + amount
                        : some + (unmet.workers() == 1 ? " has " : " have at most ") + amount;
        String detail = unmet.detail().isEmpty() ? "" : " (" + unmet.detail() + ")";
        return switch (unmet.cause()) {
            case SYSTEM ->
                (needs.shell().runsOnLinux() ? "its tasks are for Linux, and " : "its tasks are for Windows, and ")
                        + some
                        + (unmet.workers() == 1 ? " runs " : " run ")
                        + (needs.shell().runsOnLinux() ? "Windows" : "Linux");
            case CPUS ->
                "needs " + Texts.count(needs.shape().cpus(), "core") + "; "
                        + best.apply(Long.toString(unmet.largest()));
            case MEMORY ->
                "needs " + Texts.memory(needs.shape().memory()) + "; " + best.apply(Texts.memory(unmet.largest()));
            case GPUS ->
                "needs " + Texts.count(needs.shape().gpus(), "GPU") + "; "
                        + best.apply(unmet.largest() == 0 ? "none" : Long.toString(unmet.largest()));
            case DISK -> "needs " + Texts.bytes(needs.disk()) + " of disk; " + best.apply(Texts.bytes(unmet.largest()));
            case TIME_LIMIT ->
                "takes " + unmet.subject() + ", and the operator lets a task run for at most "
                        + Texts.duration(unmet.largest()) + " on " + some;
            case TIME ->
                "takes " + Texts.duration(unmet.largest()) + ", and "
                        + (every ? "no worker has enough time left" : some + " have too little time left");
            case ATTRIBUTE ->
                (every ? "no worker has" : some + (unmet.workers() == 1 ? " lacks" : " lack")) + " attribute `"
                        + unmet.subject() + "`"
                        + (unmet.detail().isEmpty() ? "" : "; did you mean `" + unmet.detail() + "`?");
            case RESOURCE ->
                unmet.largest() == 0
                        ? "the lab has no counted resource `" + unmet.subject() + "`"
                                + (unmet.detail().isEmpty() ? "" : "; did you mean `" + unmet.detail() + "`?")
                        : "needs " + needs.shape().uses().get(unmet.subject()) + " of `" + unmet.subject()
                                + "`; the lab has " + unmet.largest();
            case TOO_COSTLY -> some + " went unchecked, since this lab's expressions have taken too long this minute";
            default -> "`" + unmet.subject() + "` rules out " + some + detail;
        };
    }
}
