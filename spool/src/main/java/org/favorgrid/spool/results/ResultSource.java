package org.favorgrid.spool.results;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;

/** A submitted job's results, as the machine that fetches them reaches them. Nothing is held between two calls, so the job may go on. */
public interface ResultSource {
    /** The limit on the paths of a page, and on the receipts or files of one call. */
    int BATCH = 500;

    /** The lists of results, in the order in which they land. */
    enum Section {
        /** A folder comes after its contents. */
        DELETIONS,
        /** A folder comes before its contents. */
        OUTPUTS,
        /** The files of failed attempts and refused outputs, each below the name of its attempt. */
        ASIDE
    }

    /**
     * Some results of one section.
     *
     * @param next where the next page starts, or nothing if this is the last
     */
    record Page(List<JobResult> results, String next) {}

    /** A range of a file in the job folder, or of one that is kept aside. */
    record Range(boolean aside, String path, long start, long size) {
        public Range {
            Require.that(JobPaths.isPlain(path) && start >= 0 && size >= 0, "a path leads out of the job folder");
        }
    }

    /** Returns a page. The first starts at the empty text. */
    Page page(Section section, String start) throws IOException;

    /** Returns the receipts of one path, the latest last. */
    List<FetchReceipt> receipts(String path) throws IOException;

    /** Returns when they are on disk. */
    void record(List<FetchReceipt> receipts) throws IOException;

    /** For each range the stream has a byte 1 and the range's bytes, or a byte 0 if the file no longer has them. */
    InputStream read(List<Range> ranges) throws IOException;
}
