package org.favorgrid.software.variables;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.UserFolders;
import org.favorgrid.software.find.PackageEnvironment;
import org.favorgrid.software.find.Selection;
import org.favorgrid.software.store.SoftwareStore;

/** Puts together the PATH and the other variables of a job's tasks, for the own lab and for the others. */
public final class ActivatedVariables {
    private final Selection selection;
    private final UserFolders folders;
    private final Map<String, String> shared = new TreeMap<>();
    private final Map<String, String> all = new TreeMap<>();
    private final Map<String, Path> withheld = new TreeMap<>();
    private final List<Path> activatedPath = new ArrayList<>();

    /** The own scripts are the activation scripts that no package installed. */
    public ActivatedVariables(
            Selection selection, List<String> libraryPath, List<String> ownScripts, SoftwareStore store)
            throws IOException {
        this.selection = selection;
        folders = selection.folders();
        shared.putAll(selection.variables());
        all.putAll(selection.variables());
        for (PackageEnvironment environment : byPrecedence()) {
            Activation activation = Activation.of(environment, ownScripts, folders, store);
            Map<String, String> forOthers =
                    selection.isNamed(environment.root()) ? activation.all() : activation.packaged();
            activatedPath.addAll(folders.paths(activation.all().getOrDefault("PATH", "")));
            for (Map.Entry<String, String> each :
                    Activation.withoutPath(activation.all()).entrySet()) {
                String name = each.getKey();
                if (all.putIfAbsent(name, each.getValue()) == null) {
                    String forOther = forOthers.get(name);
                    if (forOther != null) {
                        shared.put(name, forOther);
                    }
                    if (!each.getValue().equals(forOther)) {
                        withheld.put(name, environment.root());
                    }
                }
            }
        }
        if (!libraryPath.isEmpty()) {
            for (Map<String, String> variables : List.of(shared, all)) {
                variables.merge("LD_LIBRARY_PATH", String.join(":", libraryPath), (set, found) -> set + ":" + found);
            }
        }
        if (all.size() > Software.MAX_VARIABLES) {
            throw new FavorException("Activating the job's environments sets more than the limit of 1,000 variables."
                    + " Remove some from their activation scripts, or use --software none.");
        }
    }

    /** Returns the variables as {@code NAME=value}. */
    public List<String> pairs(boolean ownLab) {
        List<String> pairs = new ArrayList<>();
        for (Map.Entry<String, String> each : (ownLab ? all : shared).entrySet()) {
            pairs.add(each.getKey() + "=" + each.getValue());
        }
        return pairs;
    }

    /** Returns the variables that the user added, each with its environment. */
    public Map<String, Path> withheld() {
        return withheld;
    }

    /** Returns the user's PATH with only the folders that the mounts fill, and the worker's in place of the system's. */
    public List<String> path(List<String> mounts) {
        Set<String> path = new LinkedHashSet<>();
        for (Path folder : folders.paths(folders.variable("PATH"))) {
            for (Path each : selection.behindShims().getOrDefault(folder, Set.of(folder))) {
                if (!addIfFilled(each, mounts, path) && UserFolders.isDistribution(each)) {
                    path.add(Software.WORKERS_PATH);
                }
            }
        }
        path.add(Software.WORKERS_PATH);
        for (Collection<Path> later : List.of(selection.lastOnPath(), activatedPath)) {
            for (Path folder : later) {
                addIfFilled(folder, mounts, path);
            }
        }
        return path.size() == 1 ? List.of() : List.copyOf(path);
    }

    private static boolean addIfFilled(Path folder, List<String> mounts, Set<String> path) {
        Path real = LinkChain.real(folder);
        for (String each : mounts) {
            Path mount = Path.of(each);
            boolean filled =
                    real.startsWith(mount) || (real.equals(mount.getParent()) && !UserFolders.isDistribution(real));
            if (filled && real.toString().indexOf(':') < 0) {
                path.add(real.toString());
                return true;
            }
        }
        return false;
    }

    /** Where two environments set a variable, the one that is earlier on PATH has its way, and conda's base never. */
    private List<PackageEnvironment> byPrecedence() {
        List<Path> path = new ArrayList<>();
        for (Path folder : folders.paths(folders.variable("PATH"))) {
            path.add(LinkChain.real(folder));
        }
        List<PackageEnvironment> ordered = new ArrayList<>(selection.environments());
        if (ordered.size() > 1) {
            ordered.sort(Comparator.comparing(PackageEnvironment::isBase).thenComparingInt(environment -> {
                int place = path.indexOf(environment.root().resolve("bin"));
                return place < 0 ? path.size() : place;
            }));
        }
        return ordered;
    }
}
