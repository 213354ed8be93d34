package org.favorgrid.broker.plan;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Resolves a word of a command to paths in the job folder. It expands wildcards as bash would, and follows links as the
 * kernel would.
 */
final class JobFolderResolver {
    /**
     * Where a word leads.
     *
     * @param path with no link on the way; for something outside, the link that leads there, or nothing
     * @param steps the folders and links that it passes
     */
    record Found(String path, Optional<FileInfo> file, boolean outside, List<ManifestEntry> steps) {
        boolean is(FileInfo.Kind kind) {
            return file.filter(each -> each.kind() == kind).isPresent();
        }
    }

    /**
     * How to treat wildcards.
     *
     * @param listed is told of each, as in {@link CommandPaths#patterns}
     * @param expand false to leave a last one unmatched, which spares listing its folder
     */
    record Wildcards(Consumer<String> listed, boolean expand) {
        static final Wildcards EXPANDED = new Wildcards(pattern -> {}, true);
    }

    private static final int MAX_LINKS = 40;

    /** After so many words that were no path, a list of the last one's folder answers more quickly than the disk. */
    private static final int MISSES_BEFORE_LISTING = 1000;

    private static final int MAX_LISTED_NAMES = 100_000;

    private final Path root;
    private final FolderStorage storage;
    private final String alias;
    private final FolderView view;
    private final boolean withIgnored;
    private final Map<String, Optional<FileInfo>> files = new LruMap<>(4096);

    /** The names in the folders that have been listed. Empty for one that is too large, or cannot be read. */
    private final Map<String, Optional<Set<String>>> listed = new LruMap<>(16);

    private int misses;

    /** With {@code withIgnored} it also finds ignored files, as {@code -i} needs. */
    JobFolderResolver(JobRequest request, FolderView view, boolean withIgnored) {
        root = request.folder();
        storage = request.storage();
        alias = request.folderAlias();
        this.view = view;
        this.withIgnored = withIgnored;
    }

    Path real(String path) {
        return storage.locate(path);
    }

    /** Empties the caches, after the view has changed. */
    void forget() {
        files.clear();
        listed.clear();
        misses = 0;
    }

    List<Found> resolve(String pattern) throws IOException {
        return resolve(pattern, Wildcards.EXPANDED);
    }

    /** A pattern with a wildcard gives only what exists; a plain one may give a path that does not. */
    List<Found> resolve(String pattern, Wildcards wildcards) throws IOException {
        var walk = new Walk(wildcards);
        if (pattern.length() <= Limits.PATH_CHARS && pattern.indexOf('\0') < 0) {
            Optional<String> inside = pattern.startsWith("/") ? within(pattern, Glob::escape) : Optional.of(pattern);
            if (inside.isEmpty()) {
                return List.of(new Found("", Optional.empty(), true, List.of()));
            }
            walk.from("", split(inside.get()), List.of(), 0);
        }
        return walk.found;
    }

    /** A pattern as it reads from the job folder, if it stays inside. No link is followed. */
    Optional<String> relative(String pattern) {
        return pattern.indexOf('\0') >= 0
                ? Optional.empty()
                : within(
                        Path.of(Glob.escape(root.toString()))
                                .resolve(pattern)
                                .normalize()
                                .toString(),
                        Glob::escape);
    }

    /** The sorted names in a folder. Empty for a folder that is not there. */
    Set<String> names(String folder) throws IOException {
        return withIgnored ? view.allNames(folder) : view.list(folder).keySet();
    }

    Optional<FileInfo> find(String path) throws IOException {
        if (view.isChanging()) {
            return look(path);
        }
        String folder = JobPaths.parent(path);
        Optional<Set<String>> names = listed.get(folder);
        if (names != null
                && names.isPresent()
                && !path.isEmpty()
                && !names.get().contains(JobPaths.name(path))) {
            return Optional.empty();
        }
        Optional<FileInfo> file = files.get(path);
        if (file == null) {
            file = look(path);
            files.put(path, file);
            if (file.isEmpty() && names == null && !withIgnored && ++misses >= MISSES_BEFORE_LISTING) {
                misses = 0;
                listed.put(
                        folder,
                        look(folder).isPresent() && Files.isReadable(real(folder))
                                ? view.list(folder, MAX_LISTED_NAMES).map(Map::keySet)
                                : Optional.empty());
            }
        }
        return file;
    }

    /**
     * The manifest entry of a folder or a link. A link's target gets the job folder's real path, the only one that a
     * worker knows.
     */
    ManifestEntry entry(FileInfo file) {
        if (file.kind() != FileInfo.Kind.LINK) {
            return new ManifestEntry(
                    file.path(), ManifestEntry.Kind.FOLDER, Blob.EMPTY, file.mode(), file.modified(), "");
        }
        String target = JobPaths.isWithin(file.target(), alias)
                ? root + file.target().substring(alias.length())
                : file.target();
        return new ManifestEntry(file.path(), ManifestEntry.Kind.LINK, Blob.EMPTY, 0, file.modified(), target);
    }

    /** Where a link leads from its own folder, or empty if that is outside the job folder. */
    Optional<String> targetInside(FileInfo link) {
        Path folder = root.resolve(JobPaths.parent(link.path()));
        Optional<String> inside =
                within(folder.resolve(link.target()).normalize().toString(), UnaryOperator.identity());
        return inside.map(path -> link.target().startsWith("/")
                ? folder.relativize(root.resolve(path)).toString()
                : link.target());
    }

    private Optional<FileInfo> look(String path) throws IOException {
        if (!path.isEmpty() && (!JobPaths.isPlain(path) || JobPaths.isOutside(path))) {
            return Optional.empty();
        }
        try {
            return withIgnored ? view.findEvenIfIgnored(path) : view.find(path);
        } catch (AccessDeniedException notForTheTaskEither) {
            return Optional.empty();
        }
    }

    /** The work on one word. */
    private final class Walk {
        final List<Found> found = new ArrayList<>(1);
        private final Wildcards wildcards;

        Walk(Wildcards wildcards) {
            this.wildcards = wildcards;
        }

        void from(String folder, List<String> rest, List<ManifestEntry> steps, int links) throws IOException {
            if (rest.isEmpty()) {
                found.add(new Found(folder, find(folder), false, steps));
                return;
            }
            String part = rest.get(0);
            List<String> after = rest.subList(1, rest.size());
            if (part.equals("..") && folder.isEmpty()) {
                Optional<String> backInside = relative(String.join("/", rest));
                if (backInside.isPresent()) {
                    from("", split(backInside.get()), steps, links);
                } else {
                    found.add(new Found("", Optional.empty(), true, steps));
                }
            } else if (part.equals("..")) {
                from(JobPaths.parent(folder), after, steps, links);
            } else if (Glob.isPattern(part)) {
                wildcards.listed().accept(JobPaths.child(folder, part));
                for (String name : wildcards.expand() || !after.isEmpty() ? names(folder) : Set.<String>of()) {
                    // As in bash, a pattern that matches nothing is a name.
                    if (Glob.matchesName(part, name) || name.equals(part)) {
                        step(JobPaths.child(folder, name), after, steps, links);
                    }
                }
            } else {
                step(JobPaths.child(folder, Glob.unescape(part)), after, steps, links);
            }
        }

        private void step(String path, List<String> after, List<ManifestEntry> steps, int links) throws IOException {
            Optional<FileInfo> file = find(path);
            if (file.isEmpty()) {
                String whole = after.isEmpty() ? path : path + "/" + Glob.unescape(String.join("/", after));
                if ((after.isEmpty() || after.stream().noneMatch(Glob::isPattern)) && JobPaths.isPlain(whole)) {
                    found.add(new Found(whole, file, false, steps));
                }
            } else if (file.get().isFolder()) {
                from(path, after, plus(steps, entry(file.get())), links);
            } else if (file.get().kind() == FileInfo.Kind.LINK) {
                Optional<String> target = targetInside(file.get());
                if (target.isEmpty()) {
                    found.add(new Found(path, file, true, plus(steps, entry(file.get()))));
                } else if (links == MAX_LINKS || after.size() > Limits.PATH_CHARS / 2) {
                    found.add(new Found(path, Optional.empty(), false, steps));
                } else {
                    List<String> through = new ArrayList<>(split(Glob.escape(target.get())));
                    through.addAll(after);
                    from(JobPaths.parent(path), through, plus(steps, entry(file.get())), links + 1);
                }
            } else if (after.isEmpty()) {
                found.add(new Found(path, file, false, steps));
            }
        }
    }

    private Optional<String> within(String absolute, UnaryOperator<String> form) {
        for (String own : List.of(root.toString(), alias)) {
            String prefix = own.equals("/") ? "" : form.apply(own);
            if (JobPaths.isWithin(absolute, prefix)) {
                return Optional.of(absolute.substring(Math.min(absolute.length(), prefix.length() + 1)));
            }
        }
        return Optional.empty();
    }

    private static List<String> split(String path) {
        List<String> parts = new ArrayList<>(2);
        for (int start = 0, end; start < path.length(); start = end + 1) {
            end = path.indexOf('/', start);
            end = end < 0 ? path.length() : end;
            if (end > start + 1 || (end > start && path.charAt(start) != '.')) {
                parts.add(path.substring(start, end));
            }
        }
        return parts;
    }

    private static List<ManifestEntry> plus(List<ManifestEntry> steps, ManifestEntry entry) {
        List<ManifestEntry> longer = new ArrayList<>(steps);
        longer.add(entry);
        return longer;
    }
}
