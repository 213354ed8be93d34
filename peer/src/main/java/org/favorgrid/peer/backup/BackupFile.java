package org.favorgrid.peer.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.FileTrees;

/** Writes and reads a lab's backup, which is a ZIP file with a label and then the lab's files in a fixed order. */
public final class BackupFile {
    /** Whose backup it is, and of when. */
    public record Label(LabId lab, Instant taken) {}

    public static final String USER_KEY = "user.key";

    /** Holds the submitted jobs, in a format that is the spool's own. */
    public static final String JOBS = "jobs";

    /** Only a backup with jobs has the second format, so that any other can still be read by version 0.1.0. */
    private static final int FORMAT = 2;

    private static final String LABEL = "favor-backup";
    private static final int LABEL_BYTES = 4096;
    private static final List<String> OPTIONAL = List.of(JOBS, USER_KEY, "history.db", "ledger.db");

    /** These come last, so a file that was cut short lacks one. */
    private static final List<String> REQUIRED = List.of("members.db", "peer.toml", "lab.key");

    private static final List<String> NAMES =
            Stream.concat(OPTIONAL.stream(), REQUIRED.stream()).toList();

    private BackupFile() {}

    /** Packs the folder's files. The backup appears whole or not at all, and is never open to others. */
    public static void write(Path file, Label label, Path folder, Optional<IOConsumer<OutputStream>> jobs)
            throws IOException {
        Path parent = requireNonNull(file.toAbsolutePath().getParent());
        Path draft;
        try {
            draft = Files.createTempFile(parent, ".favor-backup", "");
        } catch (IOException e) {
            throw new FavorException("cannot write in " + parent + ". Name a file in a folder that you can write.", e);
        }
        try {
            if (!FileTrees.isPrivate(draft)) {
                throw new FavorException("the file system of " + parent
                        + " would let others read the lab's key. Back up to one that keeps permissions.");
            }
            pack(draft, label, folder, jobs);
            FileTrees.sync(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            FileTrees.sync(parent);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    public static Label label(Path file) throws IOException {
        try (ZipInputStream zip = open(file)) {
            return readLabel(zip, file);
        }
    }

    /** Unpacks into an empty folder, and checks each file against its checksum. */
    static Label unpack(Path file, Path folder) throws IOException {
        try (ZipInputStream zip = open(file)) {
            Label label = readLabel(zip, file);
            List<String> left = new ArrayList<>(NAMES);
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (!left.remove(entry.getName())) {
                    throw new ZipException("it holds the stray file " + Texts.brief(entry.getName(), 100));
                }
                Path copy = folder.resolve(entry.getName());
                Files.copy(zip, copy);
                FileTrees.setMode(copy, 0600);
                FileTrees.sync(copy);
            }
            if (!Collections.disjoint(left, REQUIRED)) {
                throw new EOFException();
            }
            return label;
        } catch (ZipException | EOFException | IllegalArgumentException e) {
            throw new FavorException(
                    "%s is damaged: %s. Copy it again, or use another backup."
                            .formatted(file, e instanceof EOFException ? "it was cut short" : e.getMessage()),
                    e);
        }
    }

    private static void pack(Path draft, Label label, Path folder, Optional<IOConsumer<OutputStream>> jobs)
            throws IOException {
        try (var zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
            zip.setLevel(Deflater.BEST_SPEED);
            zip.putNextEntry(new ZipEntry(LABEL));
            zip.write("format=%d\nlab=%s\ntaken=%s\n"
                    .formatted(jobs.isPresent() ? FORMAT : 1, label.lab().hex(), label.taken())
                    .getBytes(UTF_8));
            if (jobs.isPresent()) {
                // They come compressed.
                zip.setLevel(Deflater.NO_COMPRESSION);
                zip.putNextEntry(new ZipEntry(JOBS));
                jobs.get().accept(zip);
                zip.closeEntry();
                zip.setLevel(Deflater.BEST_SPEED);
            }
            for (String name : NAMES) {
                if (REQUIRED.contains(name) || Files.exists(folder.resolve(name))) {
                    zip.putNextEntry(new ZipEntry(name));
                    Files.copy(folder.resolve(name), zip);
                }
            }
        }
    }

    private static ZipInputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new FavorException(file + " is a folder. Name a file in it.");
        }
        return new ZipInputStream(new BufferedInputStream(Files.newInputStream(file)));
    }

    private static Label readLabel(ZipInputStream zip, Path file) throws IOException {
        try {
            ZipEntry first = zip.getNextEntry();
            Require.that(first != null && first.getName().equals(LABEL), "it has no label");
            var fields = new Properties();
            fields.load(new ByteArrayInputStream(zip.readNBytes(LABEL_BYTES)));
            FormatVersion.refuseNewer(file, Integer.parseInt(fields.getProperty("format", "")), FORMAT);
            return new Label(new LabId(fields.getProperty("lab", "")), Instant.parse(fields.getProperty("taken", "")));
        } catch (ZipException | EOFException | IllegalArgumentException | DateTimeException e) {
            throw new FavorException(file + " is not a file that `favor peer backup` wrote. Name another.", e);
        }
    }
}
