package org.favorgrid.worker.slot;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Glob;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Outputs;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileUsages;
import org.favorgrid.store.Listings;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/** Turns what an attempt left in its sandbox into its result. */
final class Harvest {
    /** Among a failed attempt's files, the folder of those that it left beyond the job folder. */
    private static final String STRAYS = "outside-the-job-folder";

    private final Execution run;
    private final Session session;
    private final Outputs outputs;
    private Judge.Verdict verdict;
    private FileUsage usage = FileUsage.UNKNOWN;

    private Harvest(Execution run, Session session, Judge.Verdict verdict) {
        this.run = run;
        this.session = session;
        this.outputs = run.assignment.attempt().outputs();
        this.verdict = verdict;
    }

    /** Throws if there is no result: the attempt was killed, or was asked for a checkpoint and left none. */
    static Result of(Execution run, Session session, Execution.Ending ending, Blobs.Source saved) throws IOException {
        var harvest = new Harvest(
                run, session, verdict(ending, run.assignment.setting().checkpointCode()));
        try {
            // Hashing large outputs takes long enough to keep an owner waiting.
            run.beginCopying();
            List<Entry> files = harvest.collect();

            if (ending.termination().isPresent() && harvest.verdict.outcome() == Outcome.CHECKPOINTED) {
                harvest.checkSaved(files, ending.termination().get(), saved);
            }
            return harvest.result(files);
        } finally {
            run.endCopying();
        }
    }

    private static Judge.Verdict verdict(Execution.Ending ending, int checkpointCode) throws IOException {
        Judge.Verdict verdict = ending.stoppedFor()
                .or(() -> ending.exit()
                        .map(exit -> ending.termination().isPresent()
                                ? Judge.terminated(exit)
                                : Judge.of(exit, checkpointCode)))
                .orElse(Judge.Verdict.workerFault("the sandbox was killed"));
        if (verdict.outcome() == Outcome.WORKER_FAULT) {
            throw new IOException(verdict.cause());
        }
        return verdict;
    }

    private List<Entry> collect() throws IOException {
        if (!verdict.keepsFiles()) {
            return List.of();
        }
        Predicate<String> wanted = switch (verdict.outcome()) {
            case SUCCEEDED -> outputs::wants;
            case CHECKPOINTED -> outputs::saves;
            default -> path -> true;
        };
        Workspace.Changes changes;
        try {
            changes = session.workspace().collect(wanted, run.files);
        } catch (IllegalArgumentException pastALimit) {
            verdict = verdict.orFailed(String.valueOf(pastALimit.getMessage()));
            session.launcher().close();
            return List.of();
        }
        usage = changes.usage();
        List<Entry> strays = changes.strays().stream().filter(this::isLost).toList();
        if (!strays.isEmpty()) {
            verdict = verdict.orFailed(
                    "it left /" + Texts.brief(strays.get(0).path(), 300)
                            + ", outside the job folder, where nothing is kept; write results inside the folder, and scratch in $TMPDIR");
        }
        if (!changes.problem().isEmpty()) {
            verdict = verdict.orFailed(changes.problem());
        }
        for (String required : verdict.outcome() == Outcome.SUCCEEDED ? outputs.required() : List.<String>of()) {
            if (!isThere(required, changes)) {
                verdict = verdict.orFailed("it did not make the output " + Glob.unescape(required));
            }
        }
        return Stream.concat(
                        changes.outputs().stream(), strays.stream().map(stray -> stray.at(STRAYS + "/" + stray.path())))
                .toList();
    }

    /** To the systems that JDF and submit files come from, the home folder is scratch space. */
    private boolean isLost(Entry stray) {
        FolderAccess folder = run.assignment.setting().folder();
        return folder.mode() != FolderAccess.Mode.LISTED || !TreeLayout.isWithin("/" + stray.path(), folder.home());
    }

    private boolean isThere(String pattern, Workspace.Changes changes) throws IOException {
        List<Entry> matching = changes.outputs().stream()
                .filter(entry -> Glob.covers(pattern, entry.path()))
                .toList();
        return matching.isEmpty()
                ? session.workspace().hasUnchanged(pattern, changes)
                : matching.stream().anyMatch(entry -> entry.kind() != Entry.Kind.DELETED);
    }

    /** With the checkpoint that it started from, the next attempt would repeat whatever this one has added to its outputs. */
    private void checkSaved(List<Entry> files, ProcessTree.Termination termination, Blobs.Source saved)
            throws IOException {
        Map<String, Entry> before =
                Listings.expand(run.assignment.attempt().resume().changes(), saved);
        if (files.stream()
                .noneMatch(file -> (file.kind() == Entry.Kind.FILE || file.kind() == Entry.Kind.APPENDED)
                        && Glob.anyCovers(outputs.checkpoint(), file.path())
                        && !file.equals(before.get(file.path())))) {
            throw new IOException("it saved no checkpoint");
        }
        if (termination.cutShort().stream()
                .flatMap(file -> session.inJob(file).stream())
                .anyMatch(outputs::saves)) {
            throw new IOException("it was cut short while writing");
        }
    }

    private Result result(List<Entry> files) throws IOException {
        Blob stdout = verdict.keepsFiles() ? run.out.finish() : run.out.discard();
        Blob stderr = run.err.finish();
        Manifest manifest = run.files.manifest(files);
        return new Result(
                run.assignment.attempt().id(),
                verdict.outcome(),
                verdict.exitStatus(),
                verdict.cause(),
                run.millis(),
                run.peakMemory(),
                stdout,
                stderr,
                manifest,
                FileUsages.encodeForMessage(usage),
                run.files.inline());
    }
}
