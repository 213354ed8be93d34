package org.favorgrid.broker.stream.source;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.store.FileState;

/** The queue of watched files that have changed. A file is due when it has stayed the same for the settling time. */
final class SettlingFiles {
    /** A file that is settling. If its state is missing, the file has gone. */
    record Candidate(String path, FileState state, long since, long due) {}

    /** The most files that are queued. Any others are left for a later scan. */
    private static final int MAX_COUNT = 100_000;

    private final long settleMillis;
    private final BiPredicate<String, String> passedOn;
    private final Map<String, Candidate> byPath = new HashMap<>();
    private final NavigableSet<Candidate> byDueTime = new TreeSet<>(Comparator.comparingLong(Candidate::due)
            .thenComparingLong(each -> each.state().modified())
            .thenComparing(Candidate::path));
    private int files;
    private long leftOut;

    /** The predicate tells whether a path with a given stamp has been offered already. */
    SettlingFiles(long settleMillis, BiPredicate<String, String> passedOn) {
        this.passedOn = passedOn;
        this.settleMillis = settleMillis;
    }

    synchronized void notice(String path, FileState state, long now) {
        Candidate known = byPath.get(path);
        if (known == null && byPath.size() >= MAX_COUNT) {
            leftOut++;
        } else if (known == null
                ? !passedOn.test(path, state.stamp())
                : !known.state().equals(state)) {
            put(new Candidate(path, state, now, now + settleMillis));
        }
    }

    /** Puts off a file that is still open for writing. */
    synchronized void postpone(Candidate candidate, long now, long due) {
        if (candidate.equals(byPath.get(candidate.path()))) {
            put(new Candidate(candidate.path(), candidate.state(), now, due));
        }
    }

    /** Removes a file from the queue, unless it has changed again. */
    synchronized void remove(Candidate candidate) {
        if (byPath.remove(candidate.path(), candidate)) {
            byDueTime.remove(candidate);
            files -= candidate.state().exists() ? 1 : 0;
            if (byPath.isEmpty()) {
                notifyAll();
            }
        }
    }

    /** Waits until some files are due, and returns them. They stay here until they are removed. */
    synchronized List<Candidate> awaitDue(int most) throws InterruptedException {
        for (long now = EventLoop.now(); ; now = EventLoop.now()) {
            long time = now;
            List<Candidate> due = byDueTime.stream()
                    .limit(most)
                    .takeWhile(each -> each.due() <= time)
                    .toList();
            if (!due.isEmpty()) {
                return due;
            }
            wait(byDueTime.isEmpty() ? 0 : byDueTime.first().due() - now);
        }
    }

    synchronized void awaitEmpty() throws InterruptedException {
        while (!byPath.isEmpty()) {
            wait();
        }
    }

    /** Resets the count of files that were left out, because a full scan is beginning and will find them again. */
    synchronized void lookingAgain() {
        leftOut = 0;
    }

    synchronized boolean hasRoomForLeftOut() {
        return leftOut > 0 && byPath.size() < MAX_COUNT / 2;
    }

    synchronized long files() {
        return files + leftOut;
    }

    private void put(Candidate candidate) {
        Optional.ofNullable(byPath.get(candidate.path())).ifPresent(known -> {
            byDueTime.remove(known);
            files -= known.state().exists() ? 1 : 0;
        });
        byPath.put(candidate.path(), candidate);
        byDueTime.add(candidate);
        files += candidate.state().exists() ? 1 : 0;
        if (byDueTime.first().equals(candidate)) {
            notifyAll();
        }
    }
}
