package org.favorgrid.simulator.cluster.trace;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.OptionalInt;
import org.favorgrid.base.FavorException;

/**
 * The jobs that have been read from a cluster's log.
 *
 * @param jobs in the order of submission, which begins at 0
 * @param processors the machine's size, if the log states it
 * @param unusable the records left out, for want of a submit time, a run time or processors
 * @param guessed the jobs that state no time limit
 */
public record ClusterTrace(List<BatchJob> jobs, OptionalInt processors, int unusable, int guessed) {
    /** A job that states no time limit is given this many times its run time. */
    public static final int GUESS = 2;

    public static final String EXPORT = "sacct -aXP -S 2025-01-01 -o JobID,Submit,Eligible,Elapsed,Timelimit,NCPUS";

    /** Reads Standard Workload Format, or what {@code sacct -P} prints. The name is for messages. */
    public static ClusterTrace read(String name, Reader text) throws IOException {
        var log = new TraceBuilder(name);
        var lines = new BufferedReader(new LineLimitedReader(text, name));
        var swf = new SwfReader(log);
        // A title, or the command that made an export, may stand above its header.
        FavorException stray = null;
        for (String line; (line = lines.readLine()) != null; ) {
            log.line++;
            if (log.isEmpty() && SacctReader.isHeader(line)) {
                new SacctReader(log, line).read(lines);
                return log.trace();
            }
            if (log.isEmpty() && !SwfReader.mayHave(line)) {
                stray = stray != null
                        ? stray
                        : log.problem("this is neither a job in Standard Workload Format nor the header of an export."
                                + " Give an .swf or .swf.gz file, or the output of `" + EXPORT + "`.");
            } else {
                swf.read(line);
            }
            if (stray != null && (!log.isEmpty() || log.line > TraceBuilder.TITLE_LINES)) {
                throw stray;
            }
        }
        if (stray != null) {
            throw stray;
        }
        return log.trace();
    }
}
