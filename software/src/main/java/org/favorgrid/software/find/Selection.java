package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;

/** The software that has been found for a job so far. */
public final class Selection {
    /**
     * An editable install.
     *
     * @param modules the names that it makes importable
     * @param named whether {@code --software} names it
     */
    public record Editable(Path project, Set<String> modules, boolean named) {
        public SoftwareLabel label() {
            return new SoftwareLabel("the editable install", project);
        }
    }

    private final UserFolders folders;
    private final Map<Path, SoftwareRoot> roots = new LinkedHashMap<>();
    private final Queue<SoftwareRoot> unlisted = new ArrayDeque<>();
    private final Map<String, SoftwareFile> files = new HashMap<>();
    private final Set<PackageEnvironment> environments = new LinkedHashSet<>();
    private final Set<Path> named = new TreeSet<>();
    private final Map<Path, Editable> editables = new TreeMap<>();
    private final Map<String, String> variables = new TreeMap<>();
    private final Map<Path, Set<Path>> behindShims = new HashMap<>();
    private final Set<Path> lastOnPath = new LinkedHashSet<>();
    private final Set<String> words = new HashSet<>();

    Selection(UserFolders folders) {
        this.folders = folders;
    }

    public UserFolders folders() {
        return folders;
    }

    public Collection<SoftwareRoot> roots() {
        return roots.values();
    }

    /** The files of all roots, by their names. */
    public Map<String, SoftwareFile> files() {
        return files;
    }

    /** The environments that tasks run in, the active ones first. */
    public Set<PackageEnvironment> environments() {
        return environments;
    }

    /** What {@code --software} lets all labs have. */
    public Set<Path> named() {
        return named;
    }

    /** Editable installs, by their projects and by the files in site-packages that point at them. */
    public Map<Path, Editable> editables() {
        return editables;
    }

    /** The variables through which interpreters find what travels. */
    public Map<String, String> variables() {
        return variables;
    }

    /** For each folder of shims on PATH, the folders of the programs that they stand for. */
    public Map<Path, Set<Path>> behindShims() {
        return behindShims;
    }

    /** The folders that follow the user's own PATH. */
    public Set<Path> lastOnPath() {
        return lastOnPath;
    }

    /** The words that the job has through its programs: their real names, their interpreters and their text. */
    public Set<String> words() {
        return words;
    }

    public boolean isNamed(Path path) {
        for (Path each : named) {
            if (path.startsWith(each)) {
                return true;
            }
        }
        return false;
    }

    /** Adds the root, unless it is missing, is known already or must never travel. Returns whether it did. */
    boolean add(SoftwareRoot root) {
        Path path = root.path();
        if (roots.containsKey(path) || !path.toFile().exists() || folders.isSecret(path) || folders.isTooWide(path)) {
            return false;
        }
        roots.put(path, root);
        return unlisted.add(root);
    }

    /** Adds what the path leads to, and the links on the way. */
    void addThroughLinks(Path path, SoftwareLabel label, SoftwareRoot.Origin origin) throws IOException {
        add(new SoftwareRoot(addLinks(path, label), label, origin));
    }

    /** Adds the links on the path's way, and returns where it leads. */
    Path addLinks(Path path, SoftwareLabel label) throws IOException {
        Optional<LinkChain> chain = LinkChain.of(path);
        if (chain.isEmpty()) {
            return path;
        }
        addLinks(chain.get().links(), label);
        return chain.get().target();
    }

    void addLinks(List<Path> links, SoftwareLabel label) {
        for (Path link : links) {
            // Every worker has its own /bin and /lib.
            if (link.getNameCount() > 1 || !UserFolders.isSystem(link)) {
                add(new SoftwareRoot(link, label, SoftwareRoot.Origin.LINK));
            }
        }
    }

    /** Returns the next root whose files are yet to be listed. */
    Optional<SoftwareRoot> nextUnlisted() {
        return Optional.ofNullable(unlisted.poll());
    }
}
