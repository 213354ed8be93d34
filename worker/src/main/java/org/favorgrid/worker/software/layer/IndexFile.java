package org.favorgrid.worker.software.layer;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.StreamCorruptedException;
import java.io.UTFDataFormatException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The file that lists the entries of a layer or a tree. It is written and read in order, so it is never all in memory. */
final class IndexFile implements AutoCloseable {
    /** Takes an entry and its number, and returns whether to go on. */
    interface Visitor {
        boolean visit(IndexEntry entry, int number) throws IOException;
    }

    /** An index of another format counts as damaged, so its folder is made again. */
    private static final int FORMAT = 1;

    private static final String NAME = "index";
    private static final int END = 0xFF;
    private static final int BUFFER_BYTES = 32 * 1024;
    private static final List<IndexEntry.Kind> KINDS = List.of(IndexEntry.Kind.values());

    private final DataOutputStream out;
    private final DiskBudget budget;

    /** Begins the index of a folder. */
    IndexFile(Path folder, DiskBudget budget) throws IOException {
        this.budget = budget;
        out = new DataOutputStream(new BufferedOutputStream(
                Files.newOutputStream(folder.resolve(NAME), StandardOpenOption.CREATE_NEW), BUFFER_BYTES));
        out.writeInt(FORMAT);
    }

    void add(IndexEntry entry) throws IOException {
        // This also covers the entry's name in its folder.
        budget.charge(64 + 2L * (entry.path().length() + entry.target().length()));
        out.writeByte(KINDS.indexOf(entry.kind()));
        out.writeUTF(entry.path());
        out.writeUTF(entry.target());
        out.writeLong(entry.size());
        out.writeShort(entry.mode());
        out.writeLong(entry.modified());
    }

    @Override
    public void close() throws IOException {
        try (out) {
            out.writeByte(END);
        }
    }

    /** Returns whether the visitor took every entry. */
    static boolean read(Path folder, Visitor visitor) throws IOException {
        try (var in = new DataInputStream(
                new BufferedInputStream(Files.newInputStream(folder.resolve(NAME)), BUFFER_BYTES))) {
            if (in.readInt() != FORMAT) {
                throw new StreamCorruptedException("the index in " + folder + " has another format");
            }
            for (int number = 0, kind; (kind = in.readUnsignedByte()) != END; number++) {
                if (kind >= KINDS.size()) {
                    throw new StreamCorruptedException("the index in " + folder + " is damaged");
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("stopped");
                }
                var entry = new IndexEntry(
                        KINDS.get(kind), in.readUTF(), in.readUTF(), in.readLong(), in.readShort(), in.readLong());
                if (!visitor.visit(entry, number)) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Says whether the index is whole and the check passes for every entry. */
    static boolean allPass(Path folder, Visitor check) throws IOException {
        try {
            return read(folder, check);
        } catch (NoSuchFileException
                | EOFException
                | StreamCorruptedException
                | UTFDataFormatException
                | IllegalArgumentException damaged) {
            return false;
        }
    }
}
