package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/** A job's parts, each a {@link TaskGroupCore} with its own demand, under one limit of tasks at once and one view of which labs are honest. */
public final class BrokerCore {
    /** What one part wants done. */
    public record Turn(TaskGroupCore part, List<BrokerEffect> effects) {}

    private final List<TaskGroupCore> parts;

    /** In the order of their numbers. */
    public BrokerCore(List<TaskGroupCore> parts) {
        this.parts = List.copyOf(parts);
    }

    public List<TaskGroupCore> parts() {
        return parts;
    }

    public void received(Message message, long now) {
        if (message instanceof Message.ToBroker news && news.job().part() < parts.size()) {
            parts.get(news.job().part()).received(message, now);
        }
    }

    public List<Turn> drain(long now) {
        List<Turn> turns = new ArrayList<>(parts.size());
        int busy = parts.stream().mapToInt(TaskGroupCore::busy).sum();
        for (TaskGroupCore part : parts) {
            busy -= part.busy();
            part.busyElsewhere(busy);
            turns.add(new Turn(part, part.drain(now)));
            busy += part.busy();
        }
        Set<LabId> caught =
                parts.stream().flatMap(part -> part.caught().stream()).collect(Collectors.toSet());
        boolean stale = false;
        for (TaskGroupCore part : parts) {
            stale |= part.distrust(caught, now) || part.isHeldBackBy(busy);
        }
        if (stale) {
            turns.addAll(drain(now));
        }
        return turns;
    }

    public long nextWake() {
        return parts.stream().mapToLong(TaskGroupCore::nextWake).min().orElseThrow();
    }

    public boolean isDone() {
        return open().findAny().isEmpty();
    }

    /** No worker that is there now could ever run what is left. */
    public boolean fitsNowhere() {
        return !isDone() && open().allMatch(TaskGroupCore::fitsNowhere);
    }

    /** Why, if the tasks of some part have been declined by every worker. */
    public Optional<String> declinedByAll() {
        return open().flatMap(part -> part.declinedByAll().stream()).findFirst();
    }

    /** All that is left will probably fail as the first tasks have. */
    public boolean isDoomed() {
        return !isDone() && open().allMatch(TaskGroupCore::isDoomed);
    }

    public int running() {
        return parts.stream().mapToInt(TaskGroupCore::running).sum();
    }

    /** What the user may have to mend is told before what time will. */
    public String waitingReason() {
        if (parts.size() == 1) {
            return parts.get(0).waitingReason();
        }
        return open().filter(TaskGroupCore::fitsNowhere)
                .findFirst()
                .map(part -> "for " + Texts.count(part.undecided(), "task") + ", " + part.waitingReason())
                .or(() -> open().map(TaskGroupCore::waitingReason)
                        .filter(reason -> !reason.isEmpty())
                        .findFirst())
                .orElse("");
    }

    private Stream<TaskGroupCore> open() {
        return parts.stream().filter(part -> !part.isDone());
    }
}
