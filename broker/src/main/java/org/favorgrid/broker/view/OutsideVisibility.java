package org.favorgrid.broker.view;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.favorgrid.broker.journal.OutsidePathTable;
import org.favorgrid.protocol.JobPaths;

/** Tells which paths beyond the job folder tasks may see. Every lab that runs the job sees the same ones. Safe for many threads. */
public final class OutsideVisibility {
    private final OutsidePathTable table;

    /** The job folder has its own rules, and FavorGrid's state is for no task. */
    private final List<String> closed;

    private volatile boolean isUsed;

    OutsideVisibility(OutsidePathTable table, Path jobFolder, Path stateFolder) {
        this.table = table;
        closed = List.of(JobPaths.outside(jobFolder.toString()), JobPaths.outside(stateFolder.toString()));
    }

    void load() {
        isUsed = table.has(JobPaths.OUTSIDE);
    }

    boolean add(String path, boolean whole) {
        isUsed = true;
        return table.add(path, whole);
    }

    /** Whether any task names such a path. */
    public boolean isUsed() {
        return isUsed;
    }

    public boolean shows(String path) {
        return isUsed
                && closed.stream().noneMatch(folder -> JobPaths.isWithin(path, folder))
                && (table.has(path) || table.isWhole(path));
    }

    /** Returns the names that are shown in a folder, up to one more than so many, unless all of its names are. */
    Optional<NavigableSet<String>> someNames(String folder, int most) {
        return !JobPaths.isOutside(folder) || table.isWhole(folder)
                ? Optional.empty()
                : Optional.of(new TreeSet<>(table.namesIn(folder, most + 1L)));
    }
}
