package org.favorgrid.peer.backup;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;
import org.favorgrid.store.FavorHome;

/** Saves a lab in a {@link BackupFile}. It works while the peer runs. */
public final class LabBackup {
    private LabBackup() {}

    public static void save(FavorHome home, Path given) throws IOException {
        save(home, given, Optional.empty());
    }

    /** The last argument writes the submitted jobs, if the backup is to hold them. */
    public static void save(FavorHome home, Path given, Optional<IOConsumer<OutputStream>> jobs) throws IOException {
        LabFolder lab = LabFolder.in(home);
        LabId id = lab.authority().lab().id();
        // A backup with broken settings could not be restored.
        lab.settings();
        Path file = Files.exists(given) ? replaceable(given, id) : given;
        var label = new BackupFile.Label(id, Instant.now().truncatedTo(ChronoUnit.SECONDS));
        try (var work = BackupWorkFolder.in(home)) {
            var copy = new LabFolder(work.folder());
            Files.copy(lab.authorityFile(), copy.authorityFile());
            Files.copy(lab.settingsFile(), copy.settingsFile());
            // No transaction spans two databases, so they need not be copied at the same instant.
            for (Path database : List.of(lab.membersFile(), lab.ledgerFile(), lab.historyFile())) {
                if (Files.exists(database)) {
                    Database.copy(database, copy.root().resolve(database.getFileName()));
                }
            }
            if (home.hasJoined() && Credentials.load(home.userKey()).lab().id().equals(id)) {
                Files.copy(home.userKey(), copy.root().resolve(BackupFile.USER_KEY));
            }
            BackupFile.write(file, label, copy.root(), jobs);
        }
        try (var operator = new OperatorSession(lab)) {
            operator.actions.backedUp();
        }
    }

    private static Path replaceable(Path file, LabId lab) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new FavorException(file + " is not a plain file. Name a new one, such as lab.zip.");
        }
        if (Files.size(file) > 0 && !BackupFile.label(file).lab().equals(lab)) {
            throw new FavorException(file + " is the backup of another lab. Name another file.");
        }
        return file.toRealPath();
    }
}
