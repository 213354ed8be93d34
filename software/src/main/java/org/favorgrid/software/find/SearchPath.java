package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.TimedProcess;
import org.favorgrid.software.files.UserFolders;

/** Finds programs by name, as the user's shell does, and looks behind a version manager's shims. */
final class SearchPath {
    /** After so many names, listing each folder once is cheaper than asking for each name. */
    private static final int NAMES_BEFORE_LISTING = 100;

    private final Selection selection;
    private final UserFolders folders;
    private final List<Path> userPath;
    private final Map<Path, Set<String>> listings = new HashMap<>();
    private int asked;

    SearchPath(Selection selection) {
        this.selection = selection;
        folders = selection.folders();
        userPath = folders.paths(folders.variable("PATH"));
    }

    /** Whether the folder is on the user's PATH. */
    boolean has(Path folder) {
        return userPath.contains(folder)
                || userPath.stream().anyMatch(each -> LinkChain.real(each).equals(folder));
    }

    Optional<Path> find(String name) throws IOException {
        if (name.isEmpty() || name.indexOf('/') >= 0 || name.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        asked++;
        List<Path> all = new ArrayList<>(userPath);
        all.addAll(selection.lastOnPath());
        for (Path folder : all) {
            if (holds(folder, name)) {
                Optional<Path> program = behindShim(folder.resolve(name));
                if (program.isPresent()) {
                    return program;
                }
            }
        }
        return Optional.empty();
    }

    /** Returns the program that a shim stands for, if any. Another program stands for itself. */
    Optional<Path> behindShim(Path program) throws IOException {
        Path shims = SmallFiles.parent(program);
        if (!shims.endsWith("shims")) {
            return Optional.of(program);
        }
        Optional<Path> real = chosenBy(SmallFiles.parent(shims), SmallFiles.name(program));
        if (real.isPresent() && !UserFolders.isSystem(real.get())) {
            selection
                    .behindShims()
                    .computeIfAbsent(shims, any -> new LinkedHashSet<>())
                    .add(SmallFiles.parent(real.get()));
        }
        return real;
    }

    private boolean holds(Path folder, String name) throws IOException {
        if (asked > NAMES_BEFORE_LISTING) {
            Set<String> names = listings.get(folder);
            if (names == null) {
                names = SmallFiles.children(folder).stream()
                        .map(SmallFiles::name)
                        .collect(Collectors.toSet());
                listings.put(folder, names);
            }
            if (!names.contains(name)) {
                return false;
            }
        }
        return isProgram(folder.resolve(name));
    }

    static boolean isProgram(Path file) {
        return file.toFile().isFile() && file.toFile().canExecute();
    }

    private Optional<Path> chosenBy(Path root, String name) throws IOException {
        String manager = SmallFiles.name(root).replaceFirst("^\\.", "");
        // Asking pyenv takes a tenth of a second, so the usual case is read from its files.
        if (manager.equals("pyenv")) {
            String version = pyenvVersion(root);
            Path bin = root.resolve("versions").resolve(version).resolve("bin");
            if (version.equals("system") || Files.isDirectory(bin)) {
                return Optional.of(bin.resolve(name)).filter(SearchPath::isProgram);
            }
        }
        List<Path> places = new ArrayList<>(List.of(root.resolve("bin")));
        places.addAll(userPath);
        for (Path place : places) {
            if (isProgram(place.resolve(manager))) {
                List<String> command = List.of(place.resolve(manager).toString(), "which", name);
                return TimedProcess.output(
                                Texts.printable("`" + manager + " which " + name + "`"),
                                command,
                                folders.environment(),
                                folders.job())
                        .map(String::strip)
                        .filter(answer -> answer.startsWith("/") && answer.indexOf('\0') < 0)
                        .map(Path::of);
            }
        }
        return Optional.empty();
    }

    /** Returns the versions that pyenv has chosen for the job folder, with colons between them. */
    private String pyenvVersion(Path root) throws IOException {
        if (!folders.variable("PYENV_VERSION").isEmpty()) {
            return folders.variable("PYENV_VERSION");
        }
        Path file = root.resolve("version");
        for (Path folder = folders.job(); folder != null; folder = folder.getParent()) {
            if (SmallFiles.has(folder, ".python-version")) {
                file = folder.resolve(".python-version");
                break;
            }
        }
        List<String> versions = SmallFiles.lines(file);
        return versions.isEmpty() ? "system" : String.join(":", versions);
    }
}
