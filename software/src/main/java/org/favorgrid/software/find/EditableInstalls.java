package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;

/** Adds the modules that a site-packages folder imports from elsewhere, and nothing else of their projects. */
final class EditableInstalls {
    private static final List<String> PROJECT_FILES = List.of("pyproject.toml", "setup.py", "setup.cfg");

    /** These lie beside a project's modules, but are for working on it. */
    private static final Set<String> FOR_DEVELOPERS =
            Set.of("setup.py", "conftest.py", "noxfile.py", "test", "tests", "build", "docs");

    private static final int NAMESPACE_DEPTH = 3;

    private final Selection selection;
    private final List<Path> named;

    /** The named paths are the real ones of {@code --software}. */
    EditableInstalls(Selection selection, List<Path> named) {
        this.selection = selection;
        this.named = named;
    }

    /** Returns the other site-packages folders that this one includes. */
    List<Path> addThoseOf(Path site) throws IOException {
        List<Path> otherSites = new ArrayList<>();
        for (Path pointer : SmallFiles.children(site)) {
            String name = SmallFiles.name(pointer);
            if (name.endsWith(".pth") || name.endsWith(".egg-link")) {
                for (String line : SmallFiles.lines(pointer)) {
                    Path folder = site.resolve(line).normalize();
                    if (folder.startsWith(site) || !folder.toFile().isDirectory()) {
                        continue;
                    }
                    if (folder.endsWith("site-packages") || folder.endsWith("dist-packages")) {
                        otherSites.add(folder);
                    } else {
                        add(pointer, folder, modulesIn(folder), "");
                    }
                }
            } else if (name.endsWith(".py") && name.startsWith("_") && name.contains("editable")) {
                addMapped(pointer);
            }
        }
        return otherSites;
    }

    /** Reads an import hook, such as setuptools and hatch write, for its pairs of a module's name and path. */
    private void addMapped(Path hook) throws IOException {
        Matcher pair = Pattern.compile("['\"]([\\w.]+)['\"]\\s*[:,]\\s*(['\"])(/[^\\n\\x00]+?)\\2")
                .matcher(SmallFiles.text(hook));
        while (pair.find()) {
            Path module = Path.of(pair.group(3).replaceFirst("/__init__\\.py$", ""));
            module = Files.exists(module) ? module : Path.of(module + ".py");
            if (Files.exists(module)) {
                add(hook, SmallFiles.parent(module), List.of(module), pair.group(1));
            }
        }
    }

    private void add(Path pointer, Path folder, List<Path> modules, String importedAs) throws IOException {
        Path project = projectOf(LinkChain.real(folder));
        Selection.Editable known = selection.editables().get(project);
        Set<String> names = new TreeSet<>(known == null ? Set.of() : known.modules());
        boolean anyNamed = known != null && known.named();
        SoftwareLabel label = new Selection.Editable(project, names, false).label();
        for (Path module : modules) {
            Path real = LinkChain.real(module);
            String name = (importedAs.isEmpty() ? SmallFiles.name(module) : importedAs).replaceFirst("\\..*", "");
            names.add(name);
            boolean isNamed = named.stream().anyMatch(path -> real.startsWith(path) || path.equals(project));
            if (isNamed) {
                selection.named().add(real);
                anyNamed = true;
            }
            // The own lab sees the job folder anyway.
            if (isNamed || !real.startsWith(selection.folders().job())) {
                selection.addLinks(module, label);
                selection.add(new SoftwareRoot(real, label, SoftwareRoot.Origin.USER, Set.of(name), Set.of()));
            }
        }
        var editable = new Selection.Editable(project, names, anyNamed);
        selection.editables().put(project, editable);
        selection.editables().merge(pointer, editable, (earlier, later) -> earlier.named() ? earlier : later);
    }

    private Path projectOf(Path folder) {
        for (Path at = folder; at != null && !at.equals(selection.folders().home()); at = at.getParent()) {
            if (isProject(at)) {
                return at;
            }
        }
        return folder;
    }

    private static boolean isProject(Path folder) {
        return PROJECT_FILES.stream().anyMatch(name -> SmallFiles.has(folder, name));
    }

    private static List<Path> modulesIn(Path folder) throws IOException {
        boolean project = isProject(folder);
        List<Path> modules = new ArrayList<>();
        for (Path child : SmallFiles.children(folder)) {
            String name = SmallFiles.name(child);
            // At a project's top, a folder of scripts looks like a namespace package, so only its namesake counts.
            boolean mayBeNamespace =
                    !project || SmallFiles.name(folder).replace('-', '_').equalsIgnoreCase(name);
            if (!(project && FOR_DEVELOPERS.contains(name))
                    && (name.endsWith(".egg-info") || isModule(child, mayBeNamespace ? NAMESPACE_DEPTH : 0))) {
                modules.add(child);
            }
        }
        return modules;
    }

    /** Whether Python can import it. A folder without __init__.py counts if there is a module within that depth. */
    static boolean isModule(Path path, int depth) throws IOException {
        String name = SmallFiles.name(path);
        if (!Files.isDirectory(path)) {
            return name.matches("(?U)\\w+(\\.py|(\\..+)?\\.so)");
        }
        if (!name.matches("(?U)\\w+") || PackageEnvironment.at(path).isPresent()) {
            return false;
        }
        if (SmallFiles.has(path, "__init__.py")) {
            return true;
        }
        for (Path child : depth > 0 ? SmallFiles.children(path) : List.<Path>of()) {
            if (isModule(child, depth - 1)) {
                return true;
            }
        }
        return false;
    }
}
