package org.favorgrid.client.submit;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.client.plan.SubmissionPlan;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Decides which files of the user's machine go to the lab with a job, and which stay. It reads none of them. */
final class FileSelection {
    /** Something that goes, as it was when it was looked at. Its place is where a followed link leads. */
    record Found(Path place, FileState state) {}

    private static final String IGNORE_FILE = ".favorignore";

    /** By path of the job. */
    final NavigableMap<String, Found> sent = new TreeMap<>();

    /** What tasks would have found here, and will not at the lab. A folder stands for all below it. */
    final NavigableSet<String> stayed = new TreeSet<>();

    /** Those among the stayed that would have gone if the user could read them. */
    final List<String> unreadable = new ArrayList<>();

    private final JobRequest request;
    private final FolderView view;
    private final SubmissionPlan.Named named;
    private final Set<String> software;

    /** The files to which this command's own output goes, as in {@code 2> submit.log}. They change while it runs. */
    private final Set<Path> ownOutput = new HashSet<>();

    FileSelection(JobRequest request, SubmissionPlan plan) throws IOException {
        this.request = request;
        view = plan.view();
        named = plan.named();
        software = plan.softwareInFolder();
        for (String descriptor : List.of("/proc/self/fd/1", "/proc/self/fd/2")) {
            if (Files.isRegularFile(Path.of(descriptor))) {
                ownOutput.add(Files.readSymbolicLink(Path.of(descriptor)));
            }
        }
        if (request.mode() == FolderAccess.Mode.LISTED) {
            for (String path : named.listed()) {
                addFoldersAbove(path);
                addListed(path, new HashSet<>());
            }
        } else {
            addInFolder("", false);
            // It also hides the job's outputs from its later phases.
            if (add(IGNORE_FILE, look(IGNORE_FILE, true))) {
                stayed.remove(IGNORE_FILE);
            }
        }
        if (!named.outside().isEmpty()) {
            addOutside(JobPaths.OUTSIDE);
        }
    }

    /** Looks at a path that it has not taken, and follows no link at its end. */
    Found look(String path) throws IOException {
        return look(path, false);
    }

    /** Adds a path that it has not taken. */
    void addWithFolders(String path, Found found) throws IOException {
        if (addFoldersAbove(path) && add(path, found)) {
            stayed.remove(path);
        }
    }

    /** Within software, tasks see the packs, so only what the lab's planner will look for goes again. */
    private void addInFolder(String folder, boolean inSoftware) throws IOException {
        for (String name : view.list(folder).keySet()) {
            String path = JobPaths.child(folder, name);
            boolean isNamed =
                    named.inFolder().contains(path) || named.followed().contains(path);
            boolean isVisible = request.mode() == FolderAccess.Mode.WHOLE && !JobPaths.isHidden(path);
            if (!isNamed && (inSoftware || name.equals(JobPaths.DISPOSABLE))) {
                continue;
            }
            if (!isNamed && !isVisible && !leadsToSoftware(path)) {
                stayed.add(path);
                continue;
            }
            Found found = look(path, named.followed().contains(path));
            if (!isNamed && ownOutput.contains(found.place())) {
                stayed.add(path);
            } else if (add(path, found) && found.state().type() == FileState.Type.FOLDER) {
                addInFolder(path, inSoftware || software.contains(path));
            }
        }
    }

    private boolean leadsToSoftware(String path) {
        return software.stream().anyMatch(mount -> JobPaths.isWithin(mount, path));
    }

    private void addOutside(String path) throws IOException {
        Found found = look(path, named.outside().containsKey(path));
        boolean isOnTheWay =
                Boolean.FALSE.equals(named.outside().get(path)) && found.state().type() == FileState.Type.FOLDER;
        if (isOnTheWay) {
            // One may pass through a folder that one may not list.
            sent.put(path, found);
        }
        if ((isOnTheWay || add(path, found)) && found.state().type() == FileState.Type.FOLDER) {
            for (String name : view.list(path).keySet()) {
                if (!name.equals(JobPaths.DISPOSABLE)) {
                    addOutside(JobPaths.child(path, name));
                }
            }
        }
    }

    /** @param above the real paths of the folders that lead here */
    private void addListed(String path, Set<Path> above) throws IOException {
        Found found = look(path, true);
        if (found.state().type() == FileState.Type.LINK || found.place().startsWith(request.stateFolder())) {
            return;
        }
        if (!Files.isReadable(found.place()) && found.state().exists()) {
            throw new AccessDeniedException(found.place().toString());
        }
        if ((path.isEmpty() || add(path, found)) && found.state().type() == FileState.Type.FOLDER) {
            if (!above.add(found.place())) {
                throw new FavorException(
                        "the input " + shown(path) + " is a link to a folder above it. Remove the link.");
            }
            for (Path child : FileTrees.children(found.place())) {
                addListed(JobPaths.child(path, FileNames.of(child)), above);
            }
            above.remove(found.place());
        }
    }

    /** Returns whether they all are folders. */
    private boolean addFoldersAbove(String path) throws IOException {
        String parent = JobPaths.parent(path);
        if (parent.isEmpty()) {
            return true;
        }
        Found found = sent.containsKey(parent) ? sent.get(parent) : look(parent, true);
        if (found.state().type() != FileState.Type.FOLDER || !addFoldersAbove(parent)) {
            return false;
        }
        sent.put(parent, found);
        return true;
    }

    /** Returns whether it goes. */
    private boolean add(String path, Found found) throws IOException {
        FileState.Type type = found.state().type();
        if (type == FileState.Type.MISSING) {
            return false;
        }
        boolean isReadable = type == FileState.Type.LINK
                || (Files.isReadable(found.place())
                        && (type != FileState.Type.FOLDER || Files.isExecutable(found.place())));
        if (!isReadable && (named.inFolder().contains(path) || named.outside().containsKey(path))) {
            throw new AccessDeniedException(found.place().toString());
        }
        if (!isReadable) {
            unreadable.add(shown(path));
        }
        if (!isReadable || type == FileState.Type.SPECIAL) {
            stayed.add(path);
            return false;
        }
        sent.put(path, found);
        if (sent.size() > FileList.MAX_ENTRIES) {
            throw new FavorException(FileList.TOO_LONG);
        }
        return true;
    }

    private Found look(String path, boolean follow) throws IOException {
        Path place = request.storage().locate(path);
        place = follow && Files.exists(place) ? place.toRealPath() : place;
        return new Found(place, FileState.of(place));
    }

    static String shown(String path) {
        return Texts.brief(JobPaths.forUser(path), 200);
    }
}
