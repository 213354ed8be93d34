package org.favorgrid.simulator.grid;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.RecoveredState;
import org.favorgrid.broker.core.SchedulableTask;
import org.favorgrid.broker.core.TaskSource;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.replication.SchedulingPolicy;

/** What a job's journal would hold on disk, and so what outlives its broker. */
final class SimJournal {
    /** Accepted results with files that the journal does not know to be in place, oldest first. */
    final List<AttemptResult> unplaced = new ArrayList<>();

    private final JobId id;
    private final Workload workload;
    private final Consumer<BrokerEffect> written;
    private final BitSet decided = new BitSet();
    private final BitSet failed = new BitSet();
    private final Map<AttemptId, RecoveredState.Running> running = new LinkedHashMap<>();
    private final Map<Integer, AttemptId> winners = new HashMap<>();
    private final Map<Integer, BrokerEffect.Hold> held = new TreeMap<>();
    private final Map<Integer, Checkpoint> checkpoints = new HashMap<>();
    private final Map<LabId, Boolean> verdicts = new LinkedHashMap<>();
    private int run;

    /** The consumer is told of each record, just before it takes effect. */
    SimJournal(JobId id, Workload workload, Consumer<BrokerEffect> written) {
        this.id = id;
        this.workload = workload;
        this.written = written;
    }

    /** Tasks that failed wait again, as they do when a user runs the same command again. */
    RecoveredState beginRun(long ageMillis) {
        decided.andNot(failed);
        failed.clear();
        return new RecoveredState(
                Journal.firstSerial(++run),
                run == 1 ? OptionalLong.empty() : OptionalLong.of(ageMillis),
                judged(true),
                judged(false),
                IntStream.range(0, workload.parts.size()).mapToObj(this::part).toList());
    }

    void record(int part, BrokerEffect effect) {
        written.accept(effect);
        if (effect instanceof BrokerEffect.Started started) {
            running.put(
                    started.attempt(), new RecoveredState.Running(started.attempt(), started.site(), started.slot()));
        } else if (effect instanceof BrokerEffect.Accept accept) {
            decide(accept.result().attempt());
            winners.put(accept.result().attempt().task(), accept.result().attempt());
            if (!accept.result().outputs().equals(Manifest.EMPTY)) {
                unplaced.add(accept.result());
            }
        } else if (effect instanceof BrokerEffect.Saved saved) {
            AttemptResult result = saved.result();
            running.remove(result.attempt());
            checkpoints.put(
                    result.attempt().task(), new Checkpoint(result.outputs(), result.stdout(), result.stderr()));
        } else if (effect instanceof BrokerEffect.Hold hold) {
            running.remove(hold.result().attempt());
            held.put(hold.result().attempt().task(), hold);
        } else if (effect instanceof BrokerEffect.Release release) {
            takeHeld(part, release.lab())
                    .forEach(hold -> record(part, new BrokerEffect.Accept(hold.site(), hold.result(), false)));
        } else if (effect instanceof BrokerEffect.Judged judged) {
            verdicts.put(judged.lab(), judged.honest());
        } else if (effect instanceof BrokerEffect.Failed failure) {
            running.remove(failure.result().attempt());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            running.remove(abandoned.attempt());
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            decide(giveUp.attempt());
            failed.set(giveUp.attempt().task());
        }
    }

    /** Their tasks wait again, unless the caller accepts them. */
    List<BrokerEffect.Hold> takeHeld(int part, LabId from) {
        List<BrokerEffect.Hold> taken =
                heldIn(part).filter(hold -> hold.site().lab().equals(from)).toList();
        taken.forEach(hold -> held.remove(hold.result().attempt().task()));
        return taken;
    }

    void dropRunning() {
        running.clear();
    }

    /** Only what a broker needs of a job that goes on. */
    void forgetResults() {
        winners.clear();
    }

    boolean isDecided(int task) {
        return decided.get(task);
    }

    boolean hasSucceeded(AttemptId attempt) {
        BrokerEffect.Hold hold = held.get(attempt.task());
        return attempt.equals(hold != null ? hold.result().attempt() : winners.get(attempt.task()));
    }

    private void decide(AttemptId attempt) {
        running.remove(attempt);
        checkpoints.remove(attempt.task());
        decided.set(attempt.task());
    }

    private RecoveredState.Part part(int part) {
        long settled =
                decided.stream().filter(task -> workload.partOf(task) == part).count()
                        + heldIn(part).count();
        return new RecoveredState.Part(
                workload.terms(new JobId(id.lab(), id.user(), id.token(), part)),
                new Source(part),
                workload.tasksIn(part) - (int) settled,
                heldIn(part).map(hold -> hold.site().lab()).collect(Collectors.toSet()),
                running.values().stream()
                        .filter(out -> workload.partOf(out.attempt().task()) == part)
                        .toList(),
                SchedulingPolicy.of(workload.strategy));
    }

    private Stream<BrokerEffect.Hold> heldIn(int part) {
        return held.values().stream()
                .filter(hold -> workload.partOf(hold.result().attempt().task()) == part);
    }

    private Set<LabId> judged(boolean honest) {
        return verdicts.entrySet().stream()
                .filter(each -> each.getValue() == honest)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private final class Source implements TaskSource {
        private final int part;
        private int last;

        Source(int part) {
            this.part = part;
        }

        @Override
        public List<SchedulableTask> next() {
            List<SchedulableTask> page = new ArrayList<>();
            while (page.size() < workload.page && last < workload.tasks) {
                find(++last).ifPresent(page::add);
            }
            return page;
        }

        @Override
        public Optional<SchedulableTask> find(int number) {
            return number >= 1 && number <= workload.tasks && waits(number)
                    ? Optional.of(task(number))
                    : Optional.empty();
        }

        @Override
        public int lastNumber() {
            return workload.tasks;
        }

        @Override
        public void rewind() {
            last = 0;
        }

        @Override
        public List<Blob> largestInputs() {
            return workload.allInputs;
        }

        private boolean waits(int number) {
            return workload.partOf(number) == part && !decided.get(number) && !held.containsKey(number);
        }

        private SchedulableTask task(int number) {
            List<Blob> inputs = workload.inputs.apply(number);
            return new SchedulableTask(
                    number,
                    id.token().hashCode() * 31L + number,
                    0,
                    "",
                    Manifest.EMPTY,
                    inputs.stream().mapToLong(Blob::size).sum(),
                    inputs,
                    workload.outputs(),
                    checkpoints.getOrDefault(number, Checkpoint.NONE),
                    false,
                    false);
        }
    }
}
