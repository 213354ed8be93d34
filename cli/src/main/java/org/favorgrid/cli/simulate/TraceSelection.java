package org.favorgrid.cli.simulate;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.cluster.trace.ClusterTrace;
import org.favorgrid.store.TextFiles;
import org.jspecify.annotations.Nullable;

/** The jobs of {@code --trace} that fit the machine. */
record TraceSelection(List<BatchJob> jobs, int processors, int leftOut) {
    static final String FORMATS = "Standard Workload Format, or the output of `sacct -P`; gzipped if it ends in .gz.";
    static final String PROCESSORS = "The size of the machine that it came from. Default: what an SWF header says.";

    /** Says what it leaves out or guesses. */
    static TraceSelection read(Path file, @Nullable Integer given) throws IOException {
        ExperimentOptions.check(
                given == null || (given >= 1 && given <= 100_000_000), "--processors must be from 1 to 100000000.");
        ClusterTrace trace = trace(file);
        int processors = given != null
                ? given
                : trace.processors()
                        .orElseThrow(() -> new FavorException(
                                file + " does not say how large the machine is. Give --processors N."));
        List<BatchJob> jobs =
                trace.jobs().stream().filter(job -> job.size() <= processors).toList();
        ExperimentOptions.check(
                !jobs.isEmpty(),
                "no job in " + file + " fits " + Texts.count(processors, "processor") + ". Raise --processors.");
        int wide = trace.jobs().size() - jobs.size();
        note(trace.unusable(), "Left out, with no submit time, run time or processors");
        note(wide, "Left out, with more than " + Texts.count(processors, "processor"));
        note(trace.guessed(), "Given a limit of " + ClusterTrace.GUESS + " times the run, for want of one");
        return new TraceSelection(jobs, processors, trace.unusable() + wide);
    }

    private static ClusterTrace trace(Path file) throws IOException {
        ExperimentOptions.check(!Files.isDirectory(file), file + " is a folder. Give --trace a file.");
        boolean gzipped = file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
        try (InputStream bytes = Files.newInputStream(file);
                Reader text = TextFiles.open(gzipped ? new GZIPInputStream(bytes) : bytes)) {
            return ClusterTrace.read(file.toString(), text);
        } catch (ZipException | EOFException e) {
            throw new FavorException(
                    file + " is damaged, or not gzipped. Copy it again, or take .gz off the name of a plain file.", e);
        }
    }

    private static void note(int jobs, String what) {
        if (jobs > 0) {
            Terminal.say(what + ": " + Texts.count(jobs, "job") + ".");
        }
    }
}
