package org.favorgrid.worker.slot;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileUsageCodec;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/** Turns what an attempt left in its sandbox into its result. */
final class ResultCollector {

    private final AttemptProcess process;
    private final SandboxSession session;
    private final OutputSelection outputs;
    private ExitClassifier.Verdict verdict;
    private FileUsage usage = FileUsage.UNKNOWN;

    private ResultCollector(AttemptProcess process, SandboxSession session, ExitClassifier.Verdict verdict) {
        this.process = process;
        this.session = session;
        this.outputs = process.assignment.attempt().outputs();
        this.verdict = verdict;
    }

    /** Throws if there is no result: the attempt was killed, or was asked for a checkpoint and left none. */
    static AttemptResult of(
            AttemptProcess process, SandboxSession session, AttemptProcess.Ending ending, Blobs.Source saved)
            throws IOException {
        var collector = new ResultCollector(
                process, session, verdict(ending, process.assignment.setting().checkpointCode()));
        try {
            // Hashing large outputs takes long enough to keep an owner waiting.
            process.beginCopying();
            List<ManifestEntry> files = collector.collect();

            if (ending.termination().isPresent() && collector.verdict.outcome() == AttemptOutcome.CHECKPOINTED) {
                collector.checkSaved(files, ending.termination().get(), saved);
            }
            return collector.result(files);
        } finally {
            process.endCopying();
        }
    }

    private static ExitClassifier.Verdict verdict(AttemptProcess.Ending ending, int checkpointCode) throws IOException {
        ExitClassifier.Verdict verdict = ending.stoppedFor()
                .or(() -> ending.exit()
                        .map(exit -> ending.termination().isPresent()
                                ? ExitClassifier.terminated(exit)
                                : ExitClassifier.of(exit, checkpointCode)))
                .orElse(ExitClassifier.Verdict.workerFault("the sandbox was killed"));
        if (verdict.outcome() == AttemptOutcome.WORKER_FAULT) {
            throw new IOException(verdict.cause());
        }
        return verdict;
    }

    private List<ManifestEntry> collect() throws IOException {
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
            changes = session.workspace().collect(wanted, process.files);
        } catch (IllegalArgumentException pastALimit) {
            verdict = verdict.orFailed(String.valueOf(pastALimit.getMessage()));
            session.launcher().close();
            return List.of();
        }
        usage = changes.usage();
        List<ManifestEntry> strays =
                changes.strays().stream().filter(this::isLost).toList();
        if (!strays.isEmpty()) {
            verdict = verdict.orFailed(
                    "it left " + Texts.brief(JobPaths.forUser(strays.get(0).path()), 300)
                            + ", outside the job folder, where nothing is kept; write results inside the folder or give their paths to -o, and put scratch in $TMPDIR");
        }
        if (!changes.problem().isEmpty()) {
            verdict = verdict.orFailed(changes.problem());
        }
        for (String required : verdict.outcome() == AttemptOutcome.SUCCEEDED ? outputs.required() : List.<String>of()) {
            if (!isThere(required, changes)) {
                verdict = verdict.orFailed("it did not make the output " + Glob.unescape(JobPaths.forUser(required)));
            }
        }
        return Stream.concat(
                        changes.outputs().stream(),
                        strays.stream().map(stray -> stray.at(JobPaths.forKeeping(stray.path()))))
                .toList();
    }

    /**
     * Says whether a file outside the job folder is a lost output. JDF and submit-file jobs may use their home as
     * scratch.
     */
    private boolean isLost(ManifestEntry stray) {
        FolderAccess folder = session.launch().layout().folder();
        return folder.mode() != FolderAccess.Mode.LISTED
                || !TreeLayout.isWithin(JobPaths.forUser(stray.path()), folder.home());
    }

    private boolean isThere(String pattern, Workspace.Changes changes) throws IOException {
        List<ManifestEntry> matching = changes.outputs().stream()
                .filter(entry -> Glob.covers(pattern, entry.path()))
                .toList();
        return matching.isEmpty()
                ? session.workspace().hasUnchanged(pattern, changes)
                : matching.stream().anyMatch(entry -> entry.kind() != ManifestEntry.Kind.DELETED);
    }

    /**
     * Throws unless the attempt saved a new, whole checkpoint. From an old one, the next attempt would repeat whatever
     * this one has added to its outputs.
     */
    private void checkSaved(List<ManifestEntry> files, ProcessTree.Termination termination, Blobs.Source saved)
            throws IOException {
        Map<String, ManifestEntry> before =
                ManifestCodec.expand(process.assignment.attempt().resume().changes(), saved);
        if (files.stream()
                .noneMatch(
                        file -> (file.kind() == ManifestEntry.Kind.FILE || file.kind() == ManifestEntry.Kind.APPENDED)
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

    private AttemptResult result(List<ManifestEntry> files) throws IOException {
        Blob stdout = verdict.keepsFiles() ? process.out.finish() : process.out.discard();
        Blob stderr = process.err.finish();
        Manifest manifest = process.files.manifest(files);
        return new AttemptResult(
                process.assignment.attempt().id(),
                verdict.outcome(),
                verdict.exitStatus(),
                verdict.cause(),
                process.millis(),
                process.peakMemory(),
                stdout,
                stderr,
                manifest,
                FileUsageCodec.encodeForMessage(usage),
                process.files.inline());
    }
}
