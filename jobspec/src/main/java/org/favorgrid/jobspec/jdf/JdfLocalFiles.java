package org.favorgrid.jobspec.jdf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.favorgrid.base.LruMap;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.store.FileTrees;

/**
 * Looks up the user's files for the JDF reader: which are programs, and which match a path with {@code $PROC} in it.
 */
final class JdfLocalFiles {
    private final Path folder;
    private final Map<Path, NavigableSet<String>> listings = new LruMap<>(16);
    private final Map<String, Boolean> windowsPrograms = new LruMap<>(256);

    JdfLocalFiles(Path folder) {
        this.folder = folder;
    }

    boolean isWindowsProgram(String path) {
        return windowsPrograms.computeIfAbsent(path, key -> ShellChoice.isWindowsProgram(folder.resolve(key)));
    }

    boolean isProgram(String path) {
        return Files.isRegularFile(folder.resolve(path)) && Files.isExecutable(folder.resolve(path));
    }

    /** The files that a path with {@code $PROC} in it could mean, by the name of the worker that would make it so. */
    Map<String, String> byWorker(String path) throws IOException {
        int first = path.indexOf(JdfTransferPaths.WORKER);
        int start = path.lastIndexOf('/', first) + 1;
        String before = path.substring(start, first);
        Map<String, String> files = new TreeMap<>();
        for (String name :
                listing(folder.resolve(path.substring(0, start))).subSet(before, before + Character.MAX_VALUE)) {
            for (int end = before.length() + 1; end <= name.length(); end++) {
                String worker = name.substring(before.length(), end);
                String file = path.replace(JdfTransferPaths.WORKER, worker);
                if (MemberNames.isValid(worker)
                        && JobPaths.isWithin(file.substring(start), name)
                        && Files.exists(folder.resolve(file))) {
                    files.put(worker, file);
                }
            }
        }
        return files;
    }

    private NavigableSet<String> listing(Path parent) throws IOException {
        NavigableSet<String> names = listings.get(parent);
        if (names == null) {
            names = new TreeSet<>();
            for (Path child : Files.isDirectory(parent) ? FileTrees.children(parent) : List.<Path>of()) {
                names.add(child.getFileName().toString());
            }
            listings.put(parent, names);
        }
        return names;
    }
}
