package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/** A worker's question to a broker about the job folder. A task waits for the answer. */
public sealed interface FolderQuery {
    /** The most files in one query or answer. */
    int MAX_FILES = 2000;

    /** The most bytes of contents, or of paths, in one answer. */
    int MAX_BYTES = 1 << 20;

    /** A larger file is fetched as a blob, which the peers on its way keep. */
    int SMALL_FILE_BYTES = 128 * 1024;

    /** The answer has that name if it exists. If it is complete, it has all the names of that folder. */
    record Find(String path) implements FolderQuery {}

    /**
     * The answer has the next names after the one given, and is complete if they are the last. It is empty and not complete if
     * the folder has more than {@code most} names.
     */
    record Names(String folder, String after, int most) implements FolderQuery {
        public Names {
            Require.that(most >= 0 && most <= Limits.LISTED_NAMES, "too many names");
        }
    }

    /** The answer has those of these files that can be read, as they are now and with their digests. */
    record Digests(List<String> paths) implements FolderQuery {
        public Digests {
            paths = List.copyOf(paths);
            Require.that(paths.size() <= MAX_FILES, "too many files");
        }
    }

    /** The answer has the bytes of those of these small files that are still the same. */
    record Contents(List<FileInfo> files) implements FolderQuery {
        public Contents {
            files = List.copyOf(files);
            Require.that(
                    files.size() <= MAX_FILES
                            && files.stream()
                                    .allMatch(file -> file.size() <= SMALL_FILE_BYTES
                                            && !file.digest().isEmpty())
                            && files.stream().mapToLong(FileInfo::size).sum() <= MAX_BYTES,
                    "too many files, or too large");
        }
    }

    /**
     * What the broker says.
     *
     * @param denied the user may not read what was asked for
     * @param error why there is no answer, or nothing
     */
    record Answer(List<FileInfo> files, boolean complete, List<Bytes> contents, boolean denied, String error) {
        public static final Answer DENIED = new Answer(List.of(), false, List.of(), true, "");

        /** The broker is at work on it, as when it hashes a large file. */
        public static final Answer PENDING = failed("pending");

        public Answer {
            files = List.copyOf(files);
            contents = List.copyOf(contents);
        }

        public static Answer of(List<FileInfo> files, boolean complete) {
            return new Answer(files, complete, List.of(), false, "");
        }

        public static Answer failed(String error) {
            return new Answer(List.of(), false, List.of(), false, error);
        }
    }
}
