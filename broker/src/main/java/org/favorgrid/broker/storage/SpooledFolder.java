package org.favorgrid.broker.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.InertLinks;

/**
 * A lab's copy of the folder of a submitted job. No path leads out of it: only plain ones are located, what lies beyond the job
 * folder is kept within the copy, and all links are {@link InertLinks}.
 *
 * @param copy the copy's real path
 * @param original the job folder on the user's machine, which means nothing on this one
 * @param software holds the job's packs and layers, by digest
 */
public record SpooledFolder(Path copy, Path original, Path software) implements FolderStorage {
    private static final int MAX_LINKS = 40;

    @Override
    public Path locate(String path) {
        Require.that(path.isEmpty() || JobPaths.isPlain(path), "a path leads out of the job folder. Give a plain one");
        return FileNames.resolve(copy, path);
    }

    @Override
    public Path origin(Path stored) {
        String path = copy.relativize(stored).toString();
        return original.resolve(JobPaths.forUser(path));
    }

    @Override
    public Optional<String> linkedFolder(String link) throws IOException {
        String folder = "";
        Deque<String> rest = new ArrayDeque<>(List.of(link.split("/", -1)));
        for (int links = 0; !rest.isEmpty(); ) {
            String name = rest.pop();
            if (name.equals("..") && !folder.isEmpty()) {
                folder = JobPaths.parent(folder);
            } else if (!name.isEmpty() && !name.equals(".")) {
                String path = JobPaths.child(folder, name);
                FileState.Type type = JobPaths.isPlain(path) && !JobPaths.isOutside(path)
                        ? FileState.of(locate(path)).type()
                        : FileState.Type.MISSING;
                if (type == FileState.Type.FOLDER) {
                    folder = path;
                    continue;
                }
                if (type != FileState.Type.LINK || ++links > MAX_LINKS) {
                    return Optional.empty();
                }
                String target = InertLinks.target(locate(path));
                if (target.startsWith("/")) {
                    if (!JobPaths.isWithin(target, original.toString())) {
                        return Optional.empty();
                    }
                    target = JobPaths.below(target, original.toString());
                    folder = "";
                }
                String[] names = target.split("/", -1);
                for (int at = names.length - 1; at >= 0; at--) {
                    rest.push(names[at]);
                }
            }
        }
        return Optional.of(folder);
    }

    @Override
    public void createLink(Path stored, String target) throws IOException {
        InertLinks.create(stored, target);
    }

    @Override
    public Optional<Path> digestCache() {
        return Optional.empty();
    }
}
