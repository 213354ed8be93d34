package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;

/** Adds a Python interpreter, its standard library and the site-packages that it imports from. */
final class PythonFinder {
    private final Selection selection;
    private final EnvironmentFinder environments;
    private final EditableInstalls editables;
    private final UserFolders folders;

    PythonFinder(Selection selection, EnvironmentFinder environments, EditableInstalls editables) {
        this.selection = selection;
        this.environments = environments;
        this.editables = editables;
        folders = selection.folders();
    }

    static boolean isPython(Path program) {
        String name = SmallFiles.name(program);
        return name.startsWith("py") && name.matches("(python|pypy)[0-9.]*[tmd]?");
    }

    /** Adds an environment with all that its Python needs. */
    void addEnvironment(PackageEnvironment environment) throws IOException {
        for (Path site : environments.addFiles(environment)) {
            addSite(site, environment.label());
        }
        if (!environment.conda()) {
            addBase(environment);
        }
    }

    /** Adds what a Python needs that the job runs, and that is no virtualenv's. */
    void addUsed(Path program) throws IOException {
        Path real = LinkChain.real(program);
        boolean hasUserSite = addUserSite(real);
        if (environments.around(SmallFiles.parent(real)).isEmpty() && (hasUserSite || !UserFolders.isSystem(real))) {
            addInterpreter(program, true);
        }
    }

    static boolean includesBaseSite(PackageEnvironment virtualenv) throws IOException {
        return "true"
                .equalsIgnoreCase(SmallFiles.settings(virtualenv.root().resolve("pyvenv.cfg"))
                        .get("include-system-site-packages"));
    }

    private void addBase(PackageEnvironment virtualenv) throws IOException {
        Map<String, String> settings = SmallFiles.settings(virtualenv.root().resolve("pyvenv.cfg"));
        Path home = virtualenv.root().resolve(settings.getOrDefault("home", "bin"));
        String version = settings.getOrDefault("version", settings.getOrDefault("version_info", ""));
        Path own = virtualenv.root().resolve("bin/python");
        // One that was made with --copies has no link to follow.
        Path base = LinkChain.real(own).startsWith(virtualenv.root().resolve("bin"))
                ? home.resolve("python" + version.replaceFirst("^([0-9]+\\.[0-9]+).*", "$1"))
                : own;
        if (!Files.exists(own) || !Files.exists(base)) {
            throw new FavorException("The virtualenv " + folders.shown(virtualenv.root())
                    + " has lost the Python that it was made from, in " + folders.shown(home)
                    + ". Make it again, or use --software none.");
        }
        boolean withSite = includesBaseSite(virtualenv);
        selection.addLinks(home, addInterpreter(base, withSite));
        if (withSite) {
            addUserSite(LinkChain.real(base));
        }
    }

    private SoftwareLabel addInterpreter(Path program, boolean withSite) throws IOException {
        Path real = LinkChain.real(program);
        Optional<PackageEnvironment> conda =
                environments.around(SmallFiles.parent(real)).filter(PackageEnvironment::conda);
        SoftwareLabel label = conda.isPresent()
                ? conda.get().label()
                : new SoftwareLabel(
                        "the Python", UserFolders.isSystem(real) ? real : SmallFiles.parent(SmallFiles.parent(real)));
        List<Path> sites = conda.isPresent() ? environments.addFiles(conda.get()) : addInstallation(real, label);
        selection.addLinks(program, label);
        for (Path site : withSite ? sites : List.<Path>of()) {
            addSite(site, label);
        }
        return label;
    }

    /** Adds only Python's own parts of a prefix, which other software may share. Returns its site-packages. */
    private List<Path> addInstallation(Path real, SoftwareLabel label) throws IOException {
        Path bin = SmallFiles.parent(real);
        Path prefix = SmallFiles.parent(bin);
        String versioned = versionedName(real);
        selection.add(new SoftwareRoot(real, label, SoftwareRoot.Origin.INSTALLER));
        for (String alias : UserFolders.isSystem(real) ? List.<String>of() : List.of("python", "python3")) {
            if (LinkChain.real(bin.resolve(alias)).equals(real)) {
                selection.addLinks(bin.resolve(alias), label);
            }
        }
        List<Path> sites = new ArrayList<>();
        for (String lib : List.of("lib", "lib64")) {
            Path library = selection.addLinks(prefix.resolve(lib).resolve(versioned), label);
            Path site = library.resolve("site-packages");
            selection.add(new SoftwareRoot(library, label, SoftwareRoot.Origin.INSTALLER)
                    .without(Set.of(site, library.resolve("dist-packages"), library.resolve("test"))));
            sites.addAll(List.of(site, library.resolve("dist-packages")));
            if (prefix.equals(Path.of("/usr"))) {
                Path local = Path.of("/usr/local", lib, versioned);
                sites.addAll(List.of(local.resolve("site-packages"), local.resolve("dist-packages")));
                sites.add(Path.of("/usr", lib, "python3/dist-packages"));
            }
        }
        for (Path part : UserFolders.isSystem(real) ? List.<Path>of() : SmallFiles.children(prefix.resolve("lib"))) {
            if (SmallFiles.name(part).matches("(tcl|tk)[0-9.]+")) {
                selection.addThroughLinks(part, label, SoftwareRoot.Origin.INSTALLER);
            }
        }
        return sites;
    }

    private boolean addUserSite(Path real) throws IOException {
        String chosen = folders.variable("PYTHONUSERBASE");
        Path base = chosen.isEmpty() ? folders.home().resolve(".local") : folders.resolve(chosen);
        Path site = base.resolve("lib").resolve(versionedName(real)).resolve("site-packages");
        if (!folders.variable("PYTHONNOUSERSITE").isEmpty()
                || SmallFiles.children(site).isEmpty()) {
            return false;
        }
        addSite(site, new SoftwareLabel("the user's Python packages", LinkChain.real(site)));
        selection.variables().put("PYTHONUSERBASE", base.toString());
        return true;
    }

    private void addSite(Path path, SoftwareLabel label) throws IOException {
        Path site = selection.addLinks(path, label);
        if (selection.add(new SoftwareRoot(site, label, SoftwareRoot.Origin.PACKAGES))) {
            for (Path other : editables.addThoseOf(site)) {
                addSite(other, new SoftwareLabel("the Python packages", LinkChain.real(other)));
            }
        }
    }

    /** Returns the name of its standard library's folder, such as python3.12. */
    private static String versionedName(Path real) throws IOException {
        String name = SmallFiles.name(real);
        if (name.contains(".")) {
            return name.replaceFirst("[md]$", "");
        }
        for (Path library : SmallFiles.children(SmallFiles.parent(real).resolveSibling("lib"))) {
            if (SmallFiles.name(library).startsWith(name) && SmallFiles.has(library, "os.py")) {
                return SmallFiles.name(library);
            }
        }
        return name;
    }
}
