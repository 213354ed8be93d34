package org.favorgrid.client;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.favorgrid.broker.journal.Journal;

/** A job's tasks in task order. They are read from its journal a page at a time, so a job of any size fits in memory. */
public final class JobResults implements Iterable<TaskResult>, AutoCloseable {
    private final Journal journal;
    private final boolean ownsJournal;

    JobResults(Journal journal, boolean ownsJournal) {
        this.journal = journal;
        this.ownsJournal = ownsJournal;
    }

    /** Empty if the job has no task with this number. Tasks are numbered from 1. */
    public Optional<TaskResult> task(int number) {
        return journal.tasks().find(number).map(task -> new TaskResult(journal, task));
    }

    /** The tasks as a stream. */
    public Stream<TaskResult> stream() {
        return StreamSupport.stream(journal.tasks().pages().spliterator(), false)
                .flatMap(List::stream)
                .map(task -> new TaskResult(journal, task));
    }

    @Override
    public Iterator<TaskResult> iterator() {
        return stream().iterator();
    }

    /** The journal itself, for reports that need more than tasks. Its methods are not part of the API. */
    public Journal journal() {
        return journal;
    }

    /** Needed only for the results of a {@link StoredJob}. Those of a {@link Job} are closed with it. */
    @Override
    public void close() {
        if (ownsJournal) {
            journal.close();
        }
    }
}
