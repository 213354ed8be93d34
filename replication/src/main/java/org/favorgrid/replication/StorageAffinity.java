package org.favorgrid.replication;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/**
 * Storage affinity: picks, for a worker, the waiting task whose input bytes are most nearly there. It weighs a fixed
 * number of candidates, found through indexes, so a choice costs the same however many tasks wait.
 */
public final class StorageAffinity {
    /** A choice looks at one task for each of this many of the largest blobs that the worker holds, and likewise for its lab. */
    private static final int BLOBS_CONSIDERED = 8;

    /** How many rounds of tasks a lab should have the data for. A round is one task for each of its slots. */
    private static final double ROUNDS_AHEAD = 2;

    /** How many more rounds another lab must have to go, for its data to be worth copying ahead. */
    private static final double ROUNDS_BEHIND = 1;

    private static final int BLOBS_REMEMBERED = 100_000;

    /** The weight of an input byte, by where it is. One that only another lab holds counts against a task, which is cheaper there. */
    private static final double ON_WORKER = 1;

    private static final double IN_LAB = 0.8;
    private static final double ELSEWHERE = -0.5;

    private static final Comparator<Blob> LARGEST_FIRST =
            Comparator.comparingLong(Blob::size).reversed().thenComparing(Blob::digest);

    private final Map<Integer, List<Blob>> inputs = new HashMap<>();
    private final Map<Blob, NavigableSet<Integer>> wantedBy = new HashMap<>();

    /** The workers and labs that hold each blob. */
    private final Map<Blob, Set<Object>> holders = new LruMap<>(BLOBS_REMEMBERED);

    /** For each worker and lab, what it holds that a waiting task may want. It is pruned as it is read. */
    private final Map<Object, NavigableSet<Blob>> useful = new HashMap<>();

    /** Tasks that may have an input which nobody holds. It is pruned as it is read. */
    private final NavigableSet<Integer> cold = new TreeSet<>();

    /** The blobs by how many waiting tasks want them. */
    private final NavigableSet<Backlog> backlogs =
            new TreeSet<>(Comparator.comparingInt(Backlog::tasks).thenComparing(Backlog::blob, LARGEST_FIRST));

    private record Backlog(int tasks, Blob blob) {}

    public void heldBy(WorkerId site, List<Blob> blobs) {
        for (Blob blob : blobs) {
            note(site, blob);
            note(site.lab(), blob);
        }
    }

    public void heldIn(LabId lab, List<Blob> blobs) {
        blobs.forEach(blob -> note(lab, blob));
    }

    /** Returns how many bytes of these blobs would have to come from another lab. */
    public long missingIn(LabId lab, List<Blob> blobs) {
        return blobs.stream()
                .filter(blob -> !holders.getOrDefault(blob, Set.of()).contains(lab))
                .mapToLong(Blob::size)
                .sum();
    }

    void add(int task, List<Blob> bulk) {
        if (bulk.isEmpty()) {
            return;
        }
        inputs.put(task, bulk);
        cold.add(task);
        for (Blob blob : bulk) {
            if (!wantedBy.containsKey(blob)) {
                holders.getOrDefault(blob, Set.of())
                        .forEach(place -> usefulAt(place).add(blob));
            }
            change(blob, tasks -> tasks.add(task));
        }
    }

    void remove(int task) {
        List<Blob> bulk = inputs.remove(task);
        if (bulk != null) {
            cold.remove(task);
            bulk.forEach(blob -> change(blob, tasks -> tasks.remove(task)));
        }
    }

    /** Chooses a task for the worker, or else the first in the queue, so that no slot idles for the sake of data. */
    TaskChoice choose(WorkerId site, int first) {
        if (inputs.isEmpty()) {
            return new TaskChoice(first, "next in line");
        }
        List<Integer> candidates = new ArrayList<>();
        propose(site, candidates);
        propose(site.lab(), candidates);
        firstCold().ifPresent(candidates::add);
        // If data must be copied from another lab, let it be the data with the most work behind it.
        candidates.add(requireNonNull(wantedBy.get(backlogs.last().blob())).last());
        candidates.add(first);
        int best = first;
        double bestScore = Double.NEGATIVE_INFINITY;
        for (int task : candidates) {
            double score = inputs.getOrDefault(task, List.of()).stream()
                    .mapToDouble(blob -> blob.size() * weight(blob, site))
                    .sum();
            if (score > bestScore) {
                best = task;
                bestScore = score;
            }
        }
        return new TaskChoice(best, reason(best, site));
    }

    /**
     * Chooses a task to queue behind a long one, so that its inputs travel meanwhile. A lab whose own data will soon run out
     * starts on data that nobody has, or else on data of a lab that is well behind.
     */
    Optional<TaskChoice> chooseAhead(WorkerId site, int first, ToIntFunction<LabId> slots) {
        if (inputs.isEmpty()) {
            return Optional.empty();
        }
        double rounds = rounds(site.lab(), slots);
        if (rounds < ROUNDS_AHEAD) {
            OptionalInt next = firstCold();
            next = next.isPresent() ? next : fromLabBehind(site.lab(), rounds + ROUNDS_BEHIND, slots);
            if (next.isPresent()) {
                return Optional.of(new TaskChoice(next.getAsInt(), "its inputs could travel while another task ran"));
            }
        }
        return Optional.of(choose(site, first)).filter(next -> {
            List<Blob> bulk = inputs.getOrDefault(next.task(), List.of());
            return bulk.stream().anyMatch(blob -> weight(blob, site) < ON_WORKER)
                    && bulk.stream().allMatch(blob -> weight(blob, site) >= 0);
        });
    }

    /** How many tasks wait for each of a lab's slots, with their data in that lab. */
    private double rounds(LabId lab, ToIntFunction<LabId> slots) {
        return (double) propose(lab, new ArrayList<>()) / Math.max(1, slots.applyAsInt(lab));
    }

    /** Finds a task whose data is only in labs with more than this many rounds to go. Of a few, it takes the one furthest behind. */
    private OptionalInt fromLabBehind(LabId taker, double leastRounds, ToIntFunction<LabId> slots) {
        Map<LabId, Double> known = new HashMap<>();
        OptionalInt best = OptionalInt.empty();
        double most = leastRounds;
        Iterator<Backlog> largest = backlogs.descendingIterator();
        for (int seen = 0; seen < 2 * BLOBS_CONSIDERED && largest.hasNext(); seen++) {
            Blob blob = largest.next().blob();
            Set<Object> places = holders.getOrDefault(blob, Set.of());
            double behind = places.contains(taker)
                    ? 0
                    : places.stream()
                            .filter(LabId.class::isInstance)
                            .limit(BLOBS_CONSIDERED)
                            .mapToDouble(lab -> known.computeIfAbsent((LabId) lab, key -> rounds(key, slots)))
                            .min()
                            .orElse(0);
            if (behind > most) {
                most = behind;
                best = OptionalInt.of(requireNonNull(wantedBy.get(blob)).last());
            }
        }
        return best;
    }

    private OptionalInt firstCold() {
        while (!cold.isEmpty()
                && inputs.getOrDefault(cold.first(), List.of()).stream().allMatch(holders::containsKey)) {
            cold.pollFirst();
        }
        return cold.isEmpty() ? OptionalInt.empty() : OptionalInt.of(cold.first());
    }

    private String reason(int task, WorkerId site) {
        List<Blob> bulk = inputs.getOrDefault(task, List.of());
        long onWorker = bulk.stream()
                .filter(blob -> weight(blob, site) >= ON_WORKER)
                .mapToLong(Blob::size)
                .sum();
        long inLab = bulk.stream()
                .filter(blob -> weight(blob, site) >= IN_LAB)
                .mapToLong(Blob::size)
                .sum();
        if (inLab == 0) {
            return "no waiting task had its inputs there";
        }
        return (onWorker == inLab ? "the worker held " : "the lab held ") + Texts.bytes(inLab) + " of its inputs";
    }

    private double weight(Blob blob, WorkerId site) {
        Set<Object> places = holders.getOrDefault(blob, Set.of());
        return places.contains(site)
                ? ON_WORKER
                : places.contains(site.lab()) ? IN_LAB : places.isEmpty() ? 0 : ELSEWHERE;
    }

    /** Adds a candidate for each of the largest blobs that a worker or lab holds. Returns how many tasks wait for those blobs. */
    private long propose(Object place, List<Integer> candidates) {
        long backlog = 0;
        Iterator<Blob> blobs = usefulAt(place).iterator();
        for (int found = 0; found < BLOBS_CONSIDERED && blobs.hasNext(); ) {
            NavigableSet<Integer> tasks = wantedBy.get(blobs.next());
            if (tasks == null) {
                blobs.remove();
            } else {
                candidates.add(tasks.first());
                backlog += tasks.size();
                found++;
            }
        }
        return backlog;
    }

    private void change(Blob blob, Consumer<Set<Integer>> change) {
        NavigableSet<Integer> tasks = wantedBy.computeIfAbsent(blob, key -> new TreeSet<>());
        backlogs.remove(new Backlog(tasks.size(), blob));
        change.accept(tasks);
        if (tasks.isEmpty()) {
            wantedBy.remove(blob);
        } else {
            backlogs.add(new Backlog(tasks.size(), blob));
        }
    }

    private void note(Object place, Blob blob) {
        if (holders.computeIfAbsent(blob, key -> new LinkedHashSet<>()).add(place) && wantedBy.containsKey(blob)) {
            usefulAt(place).add(blob);
        }
    }

    private NavigableSet<Blob> usefulAt(Object place) {
        return useful.computeIfAbsent(place, key -> new TreeSet<>(LARGEST_FIRST));
    }
}
