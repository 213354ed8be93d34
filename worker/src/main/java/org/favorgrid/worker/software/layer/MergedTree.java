package org.favorgrid.worker.software.layer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.protocol.Software;
import org.jspecify.annotations.Nullable;

/**
 * The tree that layers make when each is laid over those before it. It is worked out in memory, where a link or a ".." can
 * lead no further than the tree's own root, as in a chroot.
 */
public final class MergedTree {
    /** These leave room for the folder in which the tree is built, within what Linux allows. */
    private static final int MAX_PATH_BYTES = 3072;

    private static final int MAX_NAME_BYTES = 255;
    private static final int MAX_DEPTH = 256;
    private static final int MAX_LINKS_FOLLOWED = 40;

    /** All names and links' targets together, which bounds the tree's memory. */
    private static final long MAX_TEXT_BYTES = 64L << 20;

    private static final String WHITEOUT = ".wh.";
    private static final String OPAQUE = ".wh..wh..opq";
    private static final IndexEntry PLAIN_FOLDER = new IndexEntry(IndexEntry.Kind.FOLDER, "", "", 0, 0755, 0);

    /**
     * What a name stands for. Hard links share one.
     *
     * @param entry without its path
     * @param layer the folder that holds a file's bytes, under that number
     */
    record Content(IndexEntry entry, Path layer, int number) {}

    /** A name in the tree. */
    static final class Node {
        Content content;
        final Map<String, Node> children;
        private final Node parent;
        private final int pathBytes;
        private final int depth;

        /** The number of the latest layer that has an entry at or below it. */
        private int layer;

        private Node(@Nullable Node parent, String name, Content content) {
            this.parent = parent == null ? this : parent;
            this.content = content;
            pathBytes = parent == null ? 0 : parent.pathBytes + 1 + name.length();
            depth = parent == null ? 0 : parent.depth + 1;
            children = content.entry().kind() == IndexEntry.Kind.FOLDER ? new TreeMap<>() : Map.of();
        }

        private boolean is(IndexEntry.Kind kind) {
            return content.entry().kind() == kind;
        }
    }

    private final Content plainFolder = new Content(PLAIN_FOLDER, Path.of(""), 0);
    final Node root = new Node(null, "", plainFolder);
    private final boolean whiteouts;
    private int layer;
    private int nodes;
    private long textBytes;

    private MergedTree(boolean whiteouts) {
        this.whiteouts = whiteouts;
    }

    /**
     * Merges unpacked layers, the lowest first.
     *
     * @param whiteouts whether names that begin with ".wh." delete what lower layers have, as in an OCI image
     */
    public static MergedTree of(List<Path> layers, boolean whiteouts) throws IOException {
        var tree = new MergedTree(whiteouts);
        for (Path folder : layers) {
            tree.layer++;
            IndexFile.read(folder, (entry, number) -> {
                tree.add(entry, folder, number);
                return true;
            });
        }
        return tree;
    }

    static BadLayerException tooManyFiles() {
        return new BadLayerException("it has more than the limit of 1,000,000 files");
    }

    private void add(IndexEntry entry, Path folder, int number) throws BadLayerException {
        var content = new Content(
                new IndexEntry(entry.kind(), "", entry.target(), entry.size(), entry.mode(), entry.modified()),
                folder,
                number);
        if (entry.kind() == IndexEntry.Kind.HARD_LINK) {
            content = linkedBy(entry);
        } else if (entry.kind() == IndexEntry.Kind.LINK && entry.target().isEmpty()) {
            throw new BadLayerException(entry.path(), "is a link to nothing");
        }
        Deque<String> names = namesOf(entry.path());
        String name = names.isEmpty() || names.getLast().equals("..") ? "" : names.removeLast();
        Node parent = requireNonNull(walk(names, true, entry.path()));
        for (Node above = parent; above.layer != layer; above = above.parent) {
            above.layer = layer;
        }
        Node old = name.isEmpty() ? parent : parent.children.get(name);
        if (whiteouts && name.equals(OPAQUE)) {
            parent.children.values().removeIf(this::dropLower);
        } else if (whiteouts && name.startsWith(WHITEOUT)) {
            parent.children.computeIfPresent(
                    name.substring(WHITEOUT.length()), (hidden, node) -> dropLower(node) ? null : node);
        } else if (old != null && old.is(IndexEntry.Kind.FOLDER) && entry.kind() == IndexEntry.Kind.FOLDER) {
            old.content = content;
            old.layer = layer;
        } else if (name.isEmpty()) {
            throw new BadLayerException(entry.path(), "is not a name for a file");
        } else {
            put(parent, name, content, entry.path());
        }
    }

    /** Drops what lower layers put below a node, and says whether the node itself is theirs. A whiteout spares its own layer. */
    private boolean dropLower(Node node) {
        if (node.layer == layer && node.is(IndexEntry.Kind.FOLDER)) {
            node.children.values().removeIf(this::dropLower);
        }
        return node.layer != layer;
    }

    private Content linkedBy(IndexEntry link) throws BadLayerException {
        Deque<String> names = namesOf(link.target());
        String name = names.isEmpty() ? "" : names.removeLast();
        Node folder = walk(names, false, link.path());
        Node target = folder == null ? null : folder.children.get(name);
        if (target == null || target.is(IndexEntry.Kind.FOLDER)) {
            throw new BadLayerException(link.path(), "is a hard link to a file that is not there");
        }
        return target.content;
    }

    /** Follows names from the root to a folder. Where there is none, it either makes one or returns null. */
    private @Nullable Node walk(Deque<String> names, boolean create, String path) throws BadLayerException {
        Node at = root;
        for (int followed = 0; !names.isEmpty(); ) {
            String name = names.removeFirst();
            Node next = name.equals("..") ? at.parent : at.children.get(name);
            if (next != null && next.is(IndexEntry.Kind.FOLDER)) {
                at = next;
            } else if (next != null && next.is(IndexEntry.Kind.LINK)) {
                if (++followed > MAX_LINKS_FOLLOWED) {
                    throw new BadLayerException(path, "leads through more than the limit of 40 links");
                }
                String target = next.content.entry().target();
                namesOf(target).descendingIterator().forEachRemaining(names::addFirst);
                at = target.startsWith("/") ? root : at;
            } else if (create) {
                at = put(at, name, plainFolder, path);
            } else {
                return null;
            }
        }
        return at;
    }

    private Node put(Node parent, String name, Content content, String path) throws BadLayerException {
        var node = new Node(parent, name, content);
        if (name.length() > MAX_NAME_BYTES || node.pathBytes > MAX_PATH_BYTES || node.depth > MAX_DEPTH) {
            throw new BadLayerException(
                    path, "passes the limit of 255 bytes in a name, 3,072 in a path, or 256 folders");
        }
        if (++nodes > Software.MAX_FILES) {
            throw tooManyFiles();
        }
        textBytes += name.length() + content.entry().target().length();
        if (textBytes > MAX_TEXT_BYTES) {
            throw new BadLayerException("its names take more than the limit of 64 MiB");
        }
        parent.children.put(name, node);
        for (Node above = node; above.layer != layer; above = above.parent) {
            above.layer = layer;
        }
        return node;
    }

    private static Deque<String> namesOf(String path) {
        Deque<String> names = new ArrayDeque<>();
        for (String name : path.split("/", -1)) {
            if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return names;
    }
}
