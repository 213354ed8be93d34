package org.favorgrid.spool.job;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.store.FileNames;

/** Where the peer keeps one submitted job: in its user's folder of the spool, under the name that its state would have at home. */
public record SpooledJob(Path root) {
    public String user() {
        return FileNames.of(requireNonNull(root.getParent()));
    }

    /**
     * The copy of the job folder, in which outputs land. What the job names beyond its folder is in here too, by paths as
     * {@link JobPaths#outside} makes them. Every link is one of {@link InertLinks}.
     */
    public Path folder() {
        return root.resolve("folder");
    }

    /** The journal, stored outputs and trash, which only the peer has ever written. */
    public JobStateDirectory state() {
        return new JobStateDirectory(root.resolve("state"));
    }

    /** The latest {@link Submission}. */
    public Path submission() {
        return root.resolve("submission");
    }

    /** Which results have gone to which of the user's folders. */
    public Path fetches() {
        return root.resolve("fetches.db");
    }

    /** The descriptions, packs and layers of its software, by digest. */
    public Path software() {
        return root.resolve("software");
    }

    /** What has arrived of its next submission. */
    public Path incoming() {
        return root.resolve("incoming");
    }
}
