package org.favorgrid.software.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import org.favorgrid.base.Hashes;
import org.favorgrid.store.FileState;

/**
 * One file, link or empty folder that travels.
 *
 * @param name the absolute path at which tasks see it
 * @param source where it is read
 * @param text a link's target, or the content of a generated file
 */
public record SoftwareFile(String name, Path source, FileState state, String text, SoftwareRoot root) {
    /** A file that is made for the tasks, and is not read from this machine. */
    public static SoftwareFile generated(Path path, String content, SoftwareRoot root) {
        var state = new FileState(FileState.Type.FILE, content.getBytes(UTF_8).length, 0644, 0, 0, 0, 0, 0);
        return new SoftwareFile(path.toString(), path, state, content, root);
    }

    public boolean isGenerated() {
        return state.links() == 0 && state.changed() == 0 && state.modified() == 0;
    }

    public boolean isRegular() {
        return state.type() == FileState.Type.FILE;
    }

    public boolean isLink() {
        return state.type() == FileState.Type.LINK;
    }

    public long size() {
        return isRegular() ? state.size() : 0;
    }

    public String fileName() {
        return name.substring(name.lastIndexOf('/') + 1);
    }

    public boolean isBytecode() {
        return name.endsWith(".pyc") || name.contains("/__pycache__");
    }

    /** Differs once the file has been written to or replaced. */
    public long stamp() {
        long hash = Hashes.of(name);
        if (isRegular() && !isGenerated()) {
            return mix(mix(mix(mix(hash, state.size()), state.modified()), state.changed()), state.inode());
        }
        return mix(hash, Hashes.of(text));
    }

    /** Folds a value into a hash. */
    public static long mix(long hash, long value) {
        long mixed = (hash ^ value) * 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xbf58476d1ce4e5b9L;
        return mixed ^ (mixed >>> 29);
    }
}
