package org.favorgrid.worker.workspace;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.store.Blobs;

/**
 * The job folder as one slot's tasks see it. It lasts as long as the slot's sandbox, and serves one attempt after another:
 * {@link #prepare}, perhaps {@link #restore}, the task itself, and {@link #collect}.
 */
public interface Workspace {
    /** This machine cannot show the folder as the job needs it, and no later attempt will do better. */
    final class DeclinedException extends IOException {
        public DeclinedException(String reason) {
            super(reason);
        }
    }

    /** Takes the contents of outputs. */
    interface BlobSink {
        /** Takes the file away from where it is. */
        Blob keep(Path file, Blob blob) throws IOException;

        Blob keep(byte[] bytes) throws IOException;
    }

    /**
     * What an attempt did.
     *
     * @param strays the visible files that it left beyond the job folder, and that {@code -o} does not name
     * @param problem why the outputs are not what bash would have left, or nothing
     */
    record Changes(List<ManifestEntry> outputs, List<ManifestEntry> strays, FileUsage usage, String problem) {}

    /** Returns the words that the sandbox's command must start with. */
    default List<String> commandPrefix() {
        return List.of();
    }

    /** Connects to the sandbox's process, which has just been started. */
    default void attach(Process sandbox) throws IOException {}

    /**
     * Sets the folder up for the next attempt. Returns false if a file that a running engine has loaded is different
     * for this attempt, so that a new sandbox is needed.
     *
     * @param onFault told if a file cannot be shown while the task runs, after which its result means nothing
     */
    boolean prepare(TaskFolder folder, OutputSelection outputs, Consumer<String> onFault) throws IOException;

    /** Makes a checkpoint's changes again, so that they count among this attempt's. */
    void restore(NavigableMap<String, ManifestEntry> changes, Blobs.Source source) throws IOException;

    /** An engine has started. What it has made stays for all its tasks, and what it has used counts for each. */
    void engineStarted() throws IOException;

    /** Takes out all that the attempt changed, and returns the wanted part. Past a limit it throws IllegalArgumentException. */
    Changes collect(Predicate<String> wanted, BlobSink blobs) throws IOException;

    /** Says whether a required output that the attempt did not change counts as present all the same. */
    boolean hasUnchanged(String pattern, Changes changes) throws IOException;

    /** What the running task has written, given what the slot's folders take of the disk. Any thread may ask. */
    default long writtenBytes(long onDisk) {
        return onDisk;
    }

    /** The sandbox is being killed, so nothing may keep its processes waiting. Any thread may call it. */
    default void abort() {}

    /** The sandbox has ended. */
    default void close() {}

    /** Lets the running task see what has changed in the job folder since it looked, if that is possible. Any thread may call it. */
    default void showChanges() {}
}
