package org.favorgrid.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.favorgrid.peer.backup.BackupWorkFolder;
import org.favorgrid.peer.backup.UnpackedBackup;
import org.favorgrid.protocol.Address;
import org.favorgrid.store.FavorHome;
import org.favorgrid.web.history.MetricHistory;

/** Backups, for tests in other packages too. */
public final class Backups {
    private Backups() {}

    /** Without the command's calls to the addresses in it, which are not this test's. */
    public static void restore(Path file, FavorHome home) throws IOException {
        try (var bench = BackupWorkFolder.in(home)) {
            var backup = new UnpackedBackup(file, bench.folder(), history -> new MetricHistory(history).close());
            Address address = backup.folder.settings().advertise();
            backup.takeOver(address, false);
            backup.land(home, address);
        }
    }

    /** One with a label, and empty files of these names. */
    public static Path ofFormat(int format, Path file, String... names) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.putNextEntry(new ZipEntry("favor-backup"));
            zip.write("format=%d\ntaken=2026-01-01T00:00:00Z\nlab=%s"
                    .formatted(format, "a".repeat(32))
                    .getBytes(UTF_8));
            for (String name : names) {
                zip.putNextEntry(new ZipEntry(name));
            }
        }
        return file;
    }
}
