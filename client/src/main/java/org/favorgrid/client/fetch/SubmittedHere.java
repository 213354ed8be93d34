package org.favorgrid.client.fetch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.protocol.JobId;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.Json;

/**
 * What this machine keeps of one submitted job: whether and how it submitted it, and the trash and the files kept aside of its
 * fetches. The lab's word is not taken for where results may land beyond the job folder.
 */
public final class SubmittedHere {
    /**
     * Says that this machine has submitted a job.
     *
     * @param time when it was last submitted, in milliseconds since 1970
     */
    public record Note(int version, String id, String name, String folder, long time) {}

    private static final int VERSION = 1;
    private static final String NOTE = "submitted.json";
    private static final String ON_DONE = "on-done";

    private final FavorHome home;
    private final Path root;

    public SubmittedHere(FavorHome home, String id) {
        if (!id.matches("\\p{XDigit}{" + JobId.SHORT_ID_CHARS + "}")) {
            throw new FavorException("the lab gave an id that no job can have. Tell its operator.");
        }
        this.home = home;
        root = all(home).resolve(id);
    }

    /** Returns the folder that holds a folder for each job. It may not exist. */
    static Path all(FavorHome home) {
        return home.root().resolve("submitted");
    }

    /** Returns the notes of all jobs that this machine has submitted, some of which the lab may have deleted. */
    public static List<Note> notes(FavorHome home) throws IOException {
        List<Note> notes = new ArrayList<>();
        for (Path job : folders(home)) {
            read(job.resolve(NOTE)).ifPresent(notes::add);
        }
        return notes;
    }

    /**
     * Records that this machine has submitted the job.
     *
     * @param outsideOutputs the patterns that its -o gives beyond the job folder. Those of earlier submissions still hold.
     * @param time when it began to, in milliseconds since 1970
     */
    public void remember(String name, Path folder, Collection<String> outsideOutputs, long time) throws IOException {
        FileTrees.createPrivate(all(home));
        FileTrees.createPrivate(root);
        if (!outsideOutputs.isEmpty()) {
            Set<String> patterns = new TreeSet<>(outsideOutputs);
            patterns.addAll(outsideOutputs());
            write("outputs", String.join("\0", patterns));
        }
        write(NOTE, Json.line(new Note(VERSION, FileNames.of(root), name, folder.toString(), time)));
    }

    /** Keeps the command of {@code --on-done}, or nothing, in place of an earlier submission's. */
    public void setOnDone(String command) throws IOException {
        if (command.isBlank()) {
            Files.deleteIfExists(root.resolve(ON_DONE));
        } else {
            write(ON_DONE, command);
        }
    }

    /** Returns the command of {@code --on-done} to the first who asks, and otherwise nothing. */
    public String takeOnDone() throws IOException {
        try {
            String command = Files.readString(root.resolve(ON_DONE));
            Files.delete(root.resolve(ON_DONE));
            return command;
        } catch (NoSuchFileException noneOrTaken) {
            return "";
        }
    }

    /** Empties the trash and the files kept aside of the jobs that are not being fetched, and returns the bytes freed. With no name it takes all. */
    @SuppressWarnings("try") // the lock is only held
    public static long clean(FavorHome home, String idOrName) throws IOException {
        long freed = 0;
        for (Path root : folders(home)) {
            boolean isMeant = idOrName.isEmpty()
                    || FileNames.of(root).equals(idOrName)
                    || read(root.resolve(NOTE))
                            .filter(note -> note.name().equals(idOrName))
                            .isPresent();
            Optional<FolderLock> lock = isMeant ? FolderLock.tryTake(root) : Optional.empty();
            if (lock.isPresent()) {
                try (FolderLock held = lock.get()) {
                    var state = new JobStateDirectory(root);
                    freed += FileTrees.delete(state.trash()) + FileTrees.delete(state.aside());
                    if (!idOrName.isEmpty()) {
                        // A job that is named is deleted from the lab too.
                        freed += FileTrees.delete(state.settings()) + FileTrees.delete(state.submission());
                    }
                }
            }
        }
        return freed;
    }

    /** Returns the folder with the trash and the files kept aside. */
    public JobStateDirectory state() {
        return new JobStateDirectory(root);
    }

    FavorHome home() {
        return home;
    }

    Optional<Note> note() throws IOException {
        return read(root.resolve(NOTE));
    }

    List<String> outsideOutputs() throws IOException {
        Path file = root.resolve("outputs");
        return Files.exists(file) ? List.of(Files.readString(file).split("\0", -1)) : List.of();
    }

    private static List<Path> folders(FavorHome home) throws IOException {
        return Files.isDirectory(all(home)) ? FileTrees.children(all(home)) : List.of();
    }

    private static Optional<Note> read(Path file) throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        Note note = Json.read(Files.readString(file), Note.class);
        FormatVersion.refuseNewer(file.toString(), note.version(), VERSION);
        return Optional.of(note);
    }

    private void write(String name, String text) throws IOException {
        FileTrees.replace(root.resolve(name), draft -> Files.writeString(draft, text));
    }
}
