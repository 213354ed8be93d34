package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;

/** Finds the virtualenvs and conda environments that are active, that a path lies in, or that a job names. */
final class EnvironmentFinder {
    /** What travels of an environment that was made in the job folder itself, or in the home. */
    private static final List<String> USUAL_PARTS =
            List.of("pyvenv.cfg", "bin", "lib", "lib64", "libexec", "include", "share", "etc", "ssl", "conda-meta");

    private static final List<String> CONDA_ROOTS = List.of(".conda", "micromamba", ".local/share/mamba");

    private final Selection selection;
    private final UserFolders folders;
    private final Map<Path, Optional<PackageEnvironment>> around = new HashMap<>();

    EnvironmentFinder(Selection selection) {
        this.selection = selection;
        folders = selection.folders();
    }

    /** Returns the innermost environment that holds the folder, which is a real path. */
    Optional<PackageEnvironment> around(Path folder) {
        Optional<PackageEnvironment> found = around.get(folder);
        if (found == null) {
            found = Optional.empty();
            // What lies in conda's envs folder is no part of its base.
            if ((folder.getNameCount() > 1 || !UserFolders.isSystem(folder))
                    && !(folder.endsWith("envs") && SmallFiles.has(SmallFiles.parent(folder), "conda-meta"))) {
                found = PackageEnvironment.at(folder);
                if (found.isEmpty()) {
                    Path parent = SmallFiles.parent(folder);
                    boolean usual = USUAL_PARTS.contains(SmallFiles.name(folder));
                    found = usual || !folders.isTooWide(parent) ? around(parent) : Optional.empty();
                }
            }
            around.put(folder, found);
        }
        return found;
    }

    /** Returns the tops of the active environments as the user's variables spell them, the innermost first. */
    List<Path> active() {
        List<Path> tops = new ArrayList<>(top("VIRTUAL_ENV"));
        tops.addAll(top("CONDA_PREFIX"));
        String level = folders.variable("CONDA_SHLVL");
        // Conda remembers every earlier environment, but leaves on PATH only those that are stacked.
        for (int i = level.matches("[0-9]{1,2}") ? Integer.parseInt(level) : 0; i > 0; i--) {
            for (Path earlier : top("CONDA_PREFIX_" + i)) {
                if (folders.paths(folders.variable("PATH")).contains(earlier.resolve("bin"))) {
                    tops.add(earlier);
                }
            }
        }
        return tops;
    }

    /** Returns the conda environments whose names are among the words. */
    List<Path> calledByName(JobWords words) throws IOException {
        List<Path> roots = new ArrayList<>(top("MAMBA_ROOT_PREFIX"));
        top("CONDA_EXE").forEach(conda -> roots.add(SmallFiles.parent(SmallFiles.parent(conda))));
        selection.environments().forEach(environment -> roots.add(environment.root()));
        CONDA_ROOTS.forEach(name -> roots.add(folders.home().resolve(name)));
        List<Path> places = folders.paths(folders.variable("CONDA_ENVS_PATH"));
        roots.forEach(root -> places.add(root.resolve("envs")));
        List<Path> found = new ArrayList<>();
        for (Path place : places) {
            for (Path top : SmallFiles.children(place)) {
                if (words.has(SmallFiles.name(top)) && SmallFiles.has(top, "conda-meta")) {
                    found.add(top);
                }
            }
        }
        for (String name : List.of("MAMBA_ROOT_PREFIX", "CONDA_ENVS_PATH")) {
            if (!found.isEmpty() && !folders.variable(name).isEmpty()) {
                selection.variables().put(name, folders.variable(name));
            }
        }
        return found;
    }

    /** Adds the environment's files, less its site-packages, which it returns. */
    List<Path> addFiles(PackageEnvironment environment) throws IOException {
        Path top = environment.root();
        if (folders.isSecret(top)) {
            throw new FavorException("The environment " + folders.shown(top)
                    + " lies in a folder that never travels. Move it, or use --software none.");
        }
        List<Path> sites = new ArrayList<>();
        for (Path library : SmallFiles.children(top.resolve("lib"))) {
            Path site = library.resolve("site-packages");
            if (SmallFiles.name(library).startsWith("py")
                    && LinkChain.real(site).equals(site)
                    && Files.exists(site)) {
                sites.add(site);
            }
        }
        Set<Path> excluded = new HashSet<>(sites);
        if (environment.conda()) {
            excluded.addAll(List.of(top.resolve("envs"), top.resolve("pkgs"), top.resolve("conda-bld")));
        }
        for (String part : folders.isTooWide(top) ? USUAL_PARTS : List.of("")) {
            selection.add(new SoftwareRoot(top.resolve(part), environment.label(), SoftwareRoot.Origin.PACKAGES)
                    .without(excluded));
        }
        return sites;
    }

    private List<Path> top(String variable) {
        String value = folders.variable(variable);
        return value.isEmpty() ? List.of() : List.of(folders.resolve(value));
    }
}
