package org.favorgrid.doctor;

import static org.favorgrid.doctor.Finding.Check.DISK;
import static org.favorgrid.doctor.Finding.Check.MOUNTS;
import static org.favorgrid.doctor.Finding.Check.SANDBOX;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.sandbox.SandboxAdvice;

/** The checks of this machine alone: its disks and its sandbox. */
record MachineChecks(Findings findings) {
    /** It writes for real, since free space says nothing of quotas, inodes or a read-only mount. */
    void disk(Path folder, boolean runsTasks, String remedy) {
        Path probe = folder.resolve(".doctor-" + UUID.randomUUID());
        try {
            Files.write(probe, new byte[4096]);
            FileTrees.sync(probe);
            // A file server stamps files by its own clock.
            Finding clock = DoctorThresholds.clock(
                    "its disks",
                    Duration.between(Files.getLastModifiedTime(probe).toInstant(), Instant.now()));
            findings.add(clock);
            findings.add(DoctorThresholds.room(
                    folder.toString(), Files.getFileStore(folder).getUsableSpace(), remedy));
            FileTrees.setMode(probe, 0700);
            if (runsTasks && !Files.isExecutable(probe)) {
                findings.add(DISK.problem(
                        "tasks run in " + folder + ", where no program may",
                        "Mount it without noexec, or use another folder."));
            }
        } catch (IOException e) {
            findings.add(DISK.problem(
                    "cannot write in " + folder + ": " + FileTrees.describe(e).replace(probe + ": ", ""),
                    "Check that it exists, and its owner, quota and mount. " + remedy));
        } finally {
            FileTrees.deleteQuietly(probe);
        }
    }

    /** A missing sandbox is a problem only for a worker. */
    void sandbox(boolean forWorker) throws IOException {
        findings.add(Sandbox.whyNotSealed()
                .map(why -> forWorker
                        ? SANDBOX.problem(
                                "bubblewrap does not work: " + why,
                                SandboxAdvice.ofThisMachine().forSandbox(why))
                        : SANDBOX.warning(
                                "bubblewrap does not work: " + why,
                                "Jobs run here without it, but a worker needs it. "
                                        + SandboxAdvice.ofThisMachine().forSandbox(why)))
                .orElse(SANDBOX.ok("bubblewrap works")));
    }

    void mounts() {
        findings.add(Sandbox.unconfined()
                .whyCopied()
                .map(why -> MOUNTS.warning(
                        "job folders cannot be mounted, and are copied: " + why,
                        SandboxAdvice.ofThisMachine().forMounts()))
                .orElse(MOUNTS.ok("job folders can be mounted")));
    }
}
