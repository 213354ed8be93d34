package org.favorgrid.broker.usage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.JobFolderReader;

/**
 * Tracks the files that tasks of the current phase have read, and finds out if one changes. All tasks of a phase must
 * read the same version. For one thread.
 */
public final class InputChangeDetector {
    private static final int MAX_FILES = 200_000;
    private static final int CHECKED_AT_ONCE = 1000;
    private static final long PAUSE_MILLIS = 1000;

    private final FolderView view;
    private final FileUseVersions versions;

    /** The one that was checked longest ago comes first. */
    private final Map<String, FileUse> opened = new LinkedHashMap<>();

    private Optional<String> changed = Optional.empty();
    private long nextCheck;

    public InputChangeDetector(FolderView view) {
        this.view = view;
        versions = new FileUseVersions(view);
    }

    /**
     * Returns the use as the journal keeps it, or empty if the file is no longer what the task read.
     *
     * @param version as the worker found it; unless the file was one of the manifest
     * @param named its entry there, if it was
     */
    Optional<FileUse> add(String path, long version, Optional<ManifestEntry> named) throws IOException {
        FileUse known = opened.get(path);
        if (known != null && named.isEmpty() && known.version() == version) {
            return Optional.of(known);
        }
        try {
            FileInfo now = view.find(path)
                    .filter(file -> file.kind() == FileInfo.Kind.FILE)
                    .orElse(null);
            if (now == null
                    || (named.isPresent()
                            ? !view.withDigest(now).blob().equals(named.get().blob())
                            : now.version() != version)) {
                return Optional.empty();
            }
            if (known != null) {
                // Its first version stays, which is the one that workers have cached. A new time alone is no change.
                return known.version() == now.version() || versions.stands(known)
                        ? Optional.of(known)
                        : Optional.empty();
            }
            FileUse use = versions.opened(now);
            remember(use);
            return Optional.of(use);
        } catch (JobFolderReader.ChangedException | AccessDeniedException e) {
            return Optional.empty();
        }
    }

    /** Looks at a few of them, at most once a second. Returns one that has changed. */
    public Optional<String> checkSome(long now) throws IOException {
        if (now >= nextCheck && !opened.isEmpty()) {
            nextCheck = now + PAUSE_MILLIS;
            check(opened.values().stream().limit(CHECKED_AT_ONCE).toList());
        }
        return changed;
    }

    /** Checks every file at the end of a phase, and returns one that changed while the phase ran. */
    public Optional<String> checkAllAndForget() throws IOException {
        check(List.copyOf(opened.values()));
        opened.clear();

        return changed;
    }

    private void remember(FileUse use) throws IOException {
        if (view.isChanging()) {
            return;
        }
        opened.put(use.path(), use);
        if (opened.size() > MAX_FILES) {
            FileUse oldest = opened.values().iterator().next();
            check(List.of(oldest));
            opened.remove(oldest.path());
        }
    }

    private void check(List<FileUse> uses) throws IOException {
        for (FileUse use : uses) {
            opened.remove(use.path());
            opened.put(use.path(), use);
            if (changed.isEmpty() && !versions.stands(use)) {
                changed = Optional.of(use.path());
            }
        }
    }
}
