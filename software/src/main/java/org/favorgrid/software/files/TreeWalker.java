package org.favorgrid.software.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.atomic.AtomicInteger;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Lists the files under a path, on all cores. It follows no link, and passes over what the user cannot read. */
public final class TreeWalker {
    private final SoftwareRoot root;
    private final Set<Path> excluded;
    private final Queue<List<SoftwareFile>> found = new ConcurrentLinkedQueue<>();
    private final AtomicInteger count = new AtomicInteger();

    private TreeWalker(SoftwareRoot root, Set<Path> excluded) {
        this.root = root;
        this.excluded = excluded;
    }

    /** Returns the files, links and empty folders under the source, named as if they lay under the name. */
    public static List<SoftwareFile> list(String name, Path source, SoftwareRoot root, Set<Path> secrets)
            throws IOException {
        Set<Path> excluded = new HashSet<>(secrets);
        excluded.addAll(root.excluded());
        var walker = new TreeWalker(root, excluded);
        List<SoftwareFile> files = new ArrayList<>();
        try {
            List<Listing> folders = new ArrayList<>();
            walker.look(name, source, files, folders);
            ForkJoinTask.invokeAll(folders);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (FavorException e) {
            // One from another thread comes wrapped in a copy.
            throw e.getCause() instanceof FavorException original ? original : e;
        }
        for (List<SoftwareFile> some : walker.found) {
            files.addAll(some);
        }
        return files;
    }

    public static FavorException tooManyFiles(SoftwareLabel label) {
        return new FavorException("With " + Texts.printable(label.toString())
                + ", the job's software has more than the limit of 1,000,000 files."
                + " Use a smaller environment, or --software none.");
    }

    private void look(String name, Path path, List<SoftwareFile> files, List<Listing> folders) throws IOException {
        if (count.incrementAndGet() > Software.MAX_FILES) {
            throw tooManyFiles(root.label());
        }
        FileState state = FileState.of(path);
        if (name.indexOf('\uFFFD') >= 0 && !Path.of(path.toString()).equals(path)) {
            throw new FavorException("The name of " + Texts.printable(name)
                    + " is not UTF-8, so it cannot travel with the job's software. Rename or remove it.");
        }
        if (state.type() == FileState.Type.FOLDER) {
            if (!excluded.contains(path)) {
                folders.add(new Listing(new SoftwareFile(name, path, state, "", root)));
            }
        } else if (state.type() == FileState.Type.LINK) {
            files.add(new SoftwareFile(
                    name, path, state, Files.readSymbolicLink(path).toString(), root));
        } else if (state.type() == FileState.Type.FILE && ((state.mode() & 4) != 0 || Files.isReadable(path))) {
            files.add(new SoftwareFile(name, path, state, "", root));
        }
    }

    @SuppressWarnings("serial")
    private final class Listing extends RecursiveAction {
        private final SoftwareFile folder;

        Listing(SoftwareFile folder) {
            this.folder = folder;
        }

        @Override
        protected void compute() {
            List<SoftwareFile> files = new ArrayList<>();
            List<Listing> folders = new ArrayList<>();
            try {
                List<Path> children = FileTrees.children(folder.source());
                if (children.isEmpty()) {
                    files.add(folder);
                }
                for (Path child : children) {
                    look(folder.name() + "/" + child.getFileName(), child, files, folders);
                }
            } catch (AccessDeniedException unreadable) {
                return;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            found.add(files);
            invokeAll(folders);
        }
    }
}
