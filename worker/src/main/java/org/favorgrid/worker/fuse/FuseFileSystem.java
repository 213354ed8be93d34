package org.favorgrid.worker.fuse;

import java.nio.ByteBuffer;
import java.nio.file.FileStore;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * A file system that a {@link FuseServer} serves. Nodes are identified by number, and the kernel checks permissions
 * itself.
 */
public interface FuseFileSystem {

    // The file types of st_mode.
    int TYPE_BITS = 0170000;
    int FOLDER = 0040000;
    int FILE = 0100000;
    int LINK = 0120000;
    int SOCKET = 0140000;

    /**
     * What {@code stat} shows. Times are nanoseconds since 1970.
     *
     * @param mode with its file type
     * @param cached the kernel may keep these until it is told otherwise
     */
    record Stat(long node, long inode, int mode, int links, long size, long modified, long changed, boolean cached) {}

    /** The type is zero if it is not known. */
    record FolderEntry(String name, int type) {}

    /** The flags of {@code open}. */
    record OpenFlags(int bits) {
        public boolean reads() {
            return (bits & 3) != 1;
        }

        public boolean writes() {
            return (bits & 3) != 0;
        }

        public boolean truncates() {
            return (bits & 01000) != 0;
        }

        public boolean appends() {
            return (bits & 02000) != 0;
        }
    }

    Stat lookUp(long folder, String name) throws FuseException;

    Stat stat(long node) throws FuseException;

    Stat change(long node, OptionalLong size, OptionalInt mode, OptionalLong modified) throws FuseException;

    String readLink(long node) throws FuseException;

    /** The mode says what kind of node. Only a link has a target. */
    Stat make(long folder, String name, int mode, String target) throws FuseException;

    Stat link(long node, long folder, String name) throws FuseException;

    void remove(long folder, String name, boolean isFolder) throws FuseException;

    void rename(long folder, String name, long newFolder, String newName) throws FuseException;

    /** Returns whether the kernel may keep the contents that it has cached. */
    boolean open(long node, OpenFlags flags) throws FuseException;

    /** Fills the buffer, unless the file ends first. */
    void read(long node, long offset, ByteBuffer into) throws FuseException;

    void write(long node, long offset, ByteBuffer bytes) throws FuseException;

    void release(long node);

    /** Returns a value for {@link #list}. The process is still in the call that opens the folder. */
    boolean openFolder(long node, int pid) throws FuseException;

    /** Lists a folder, without "." and "..". */
    List<FolderEntry> list(long node, boolean openedAs) throws FuseException;

    /** Returns the disk that takes what is written. */
    FileStore disk() throws FuseException;

    /** A request could not be served, through a fault of this program. */
    void failed(RuntimeException cause);
}
