package org.favorgrid.worker.software.layer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/**
 * A {@link MergedTree} on disk, whose files are hard links to those of its layers. Every name is made once, in a folder that was
 * made just before, so no link is ever followed.
 */
public final class TreeFolder {
    private final IndexFile index;
    private final DiskBudget budget;

    private TreeFolder(IndexFile index, DiskBudget budget) {
        this.index = index;
        this.budget = budget;
    }

    /** Returns the root of the tree that was built in the folder. */
    public static Path root(Path folder) {
        return folder.resolve("root");
    }

    /** Builds the tree in a new folder. The caller deletes that after a failure. */
    public static void build(MergedTree tree, Path folder, DiskBudget budget) throws IOException {
        budget.charge(3 * DiskBudget.BLOCK_BYTES);
        Files.createDirectory(folder);
        try (var index = new IndexFile(folder, budget)) {
            new TreeFolder(index, budget).make(tree.root, root(folder), "");
        }
    }

    /** Says whether all of the tree is still there, with each file's size and time unchanged. */
    public static boolean isIntact(Path folder) throws IOException {
        Path root = root(folder);
        return IndexFile.allPass(folder, (entry, number) -> entry.matches(resolve(root, entry.path())));
    }

    private void make(MergedTree.Node node, Path place, String path) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("stopped");
        }
        IndexEntry entry = node.content.entry();
        if (entry.kind() == IndexEntry.Kind.SPECIAL) {
            return;
        }
        index.add(new IndexEntry(entry.kind(), path, "", entry.size(), entry.mode(), entry.modified()));
        if (entry.kind() == IndexEntry.Kind.FILE) {
            link(LayerFolder.file(node.content.layer(), node.content.number()), place, entry);
            return;
        }
        budget.charge(DiskBudget.BLOCK_BYTES);
        if (entry.kind() == IndexEntry.Kind.LINK) {
            Files.createSymbolicLink(place, target(entry.target()));
            return;
        }
        Files.createDirectory(place);
        for (Map.Entry<String, MergedTree.Node> child : node.children.entrySet()) {
            make(child.getValue(), resolve(place, child.getKey()), JobPaths.child(path, child.getKey()));
        }
        FileTrees.setModeAndTime(place, entry.mode(), entry.modified());
    }

    /** Copies the file, at its full cost, where it is on another file system or may have no more names. */
    private void link(Path file, Path place, IndexEntry entry) throws IOException {
        try {
            Files.createLink(place, file);
        } catch (FileSystemException noLink) {
            budget.charge(entry.size() + DiskBudget.BLOCK_BYTES);
            Files.copy(file, place);
            FileTrees.setModeAndTime(place, entry.mode(), entry.modified());
        }
    }

    private static Path target(String bytes) {
        Path absolute = resolve(Path.of("/"), bytes.replaceFirst("^/+", ""));
        return bytes.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
    }

    private static Path resolve(Path folder, String bytes) {
        return FileNames.resolve(folder, FileNames.ofBytes(bytes.getBytes(ISO_8859_1)));
    }
}
