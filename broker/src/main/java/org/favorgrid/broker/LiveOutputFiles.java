package org.favorgrid.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.WorkerReport;

/** Keeps what running attempts have printed so far in files that the user can follow, and deletes each when its attempt ends. */
final class LiveOutputFiles {
    private final JobStateDirectory folder;
    private final Set<AttemptId> printing = new HashSet<>();

    LiveOutputFiles(JobStateDirectory folder) {
        this.folder = folder;
    }

    void note(BrokerEffect effect) throws IOException {
        if (effect instanceof BrokerEffect.Printed printed) {
            append(printed.news());
        } else if (effect instanceof BrokerEffect.Accept accept) {
            delete(accept.result().attempt());
        } else if (effect instanceof BrokerEffect.Hold hold) {
            delete(hold.result().attempt());
        } else if (effect instanceof BrokerEffect.Saved saved) {
            delete(saved.result().attempt());
        } else if (effect instanceof BrokerEffect.Failed failure) {
            delete(failure.result().attempt());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            delete(abandoned.attempt());
        }
    }

    /**
     * Adds a piece of output to the attempt's file. If a piece is lost on the way, the later ones are dropped and the
     * file stays short. The attempt's result still has the whole text.
     */
    private void append(WorkerReport.Printed piece) throws IOException {
        Path file = folder.liveOf(piece.attempt(), piece.stderr());
        Files.createDirectories(folder.live());
        if (file.toFile().length() == piece.offset()) {
            Files.write(file, piece.bytes().array(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            printing.add(piece.attempt());
        }
    }

    private void delete(AttemptId attempt) throws IOException {
        if (printing.remove(attempt)) {
            Files.deleteIfExists(folder.liveOf(attempt, false));
            Files.deleteIfExists(folder.liveOf(attempt, true));
        }
    }
}
