package org.favorgrid.broker.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.FolderLock;

/**
 * The directory under FAVOR_HOME that holds one job's journal, stored outputs and trash. Its name is a hash of the job
 * folder and the job's source.
 */
public record JobStateDirectory(Path root) {
    public static JobStateDirectory of(Path jobs, Path folder, String source) {
        return new JobStateDirectory(jobs.resolve(
                Blob.of((folder + "\0" + source).getBytes(UTF_8)).digest().substring(0, 12)));
    }

    /** Its name, which version 0.1.0 showed as the job's id. */
    public String name() {
        return String.valueOf(root.getFileName());
    }

    /** What a file is called in the job folder until it is whole. It is always the same, so the run after a crash replaces one that was left. */
    public String temporaryName() {
        return ".favor-" + name();
    }

    public Path journal() {
        return root.resolve("journal.db");
    }

    public Path attempts() {
        return root.resolve("attempts");
    }

    /** The blobs of one result that are too large for the journal, by digest. */
    public Path blobsOf(long attempt) {
        return attempts().resolve(Long.toString(attempt));
    }

    /** What the job replaced or deleted, by run. */
    public Path trash() {
        return root.resolve("trash");
    }

    public Path trashOf(int run) {
        return trash().resolve("run-" + run);
    }

    /** Holds the files that were not put in the job folder: those of failed attempts, and outputs that were refused. */
    public Path aside() {
        return root.resolve("aside");
    }

    public Path asideOf(int task, long attempt) {
        return aside().resolve("task-" + task + "-" + Journal.runOf(attempt) + "." + (int) attempt);
    }

    /** Holds the new end of a file in the job folder while that file is being rewritten. */
    public Path appending() {
        return root.resolve("appending");
    }

    /** The lines that a stream has taken from its input, until they are in the journal. */
    public Path spool() {
        return root.resolve("spool");
    }

    /** The packs and image layers that a run holds, by digest. */
    public Path software() {
        return root.resolve("software");
    }

    /** The slots of an embedded run. */
    public Path scratch() {
        return root.resolve("scratch");
    }

    public Path live() {
        return root.resolve("live");
    }

    /** What a running attempt has printed so far. */
    public Path liveOf(AttemptId attempt, boolean stderr) {
        return live().resolve(attempt.task() + "-" + attempt.serial() + (stderr ? ".err" : ".out"));
    }

    /** While it exists, the broker is asked to stop. */
    public Path cancelMark() {
        return root.resolve("cancel");
    }

    /** While it exists, a stream is asked to try again the items that it set aside. */
    public Path retryMark() {
        return root.resolve("retry");
    }

    /** While it exists, the job has been planned for a process that has yet to take it up. */
    public Path handOverMark() {
        return root.resolve("planned");
    }

    /** The folder whose lock one of the commands that share this job holds while it runs, as this job or as another. */
    public Path commandLock(String fingerprint) {
        return root.resolve("commands").resolve(fingerprint);
    }

    /** What the latest run gave all its tasks, for {@code favor debug}. */
    public Path settings() {
        return root.resolve("settings");
    }

    /** A copy of what was last submitted, for {@code favor debug}. */
    public Path submission() {
        return root.resolve("submission");
    }

    /** The job's id, name and source, between its runs. */
    public Path label() {
        return root.resolve("label");
    }

    /** What a detached broker said. */
    public Path brokerLog() {
        return root.resolve("broker.log");
    }

    /** The job's status, for a process other than its broker. Empty if the job never got past planning. */
    public Optional<JobStatus> status() throws IOException {
        if (!Files.exists(journal())) {
            return Optional.empty();
        }
        // In this order, so that a job which ends in between is not taken for interrupted.
        return JournalRecovery.status(this, FolderLock.isHeld(root));
    }
}
