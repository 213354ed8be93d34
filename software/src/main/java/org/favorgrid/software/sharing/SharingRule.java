package org.favorgrid.software.sharing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;
import org.favorgrid.software.find.PackageEnvironment;
import org.favorgrid.software.find.Selection;
import org.favorgrid.store.FileState;

/** Decides which files other labs get: what a package manager installed and nobody has changed, and what the user named. */
public final class SharingRule {
    /** The scripts that virtualenv tools write for other shells, and their marks for other tools. */
    private static final Pattern UNUSED_IN_VIRTUALENV = Pattern.compile(
            "/(\\.gitignore|\\.lock|CACHEDIR\\.TAG|bin/((de)?[aA]ctivate\\.(csh|fish|nu|ps1|bat|xsh)|pydoc\\.bat))");

    /** What those tools write without listing it. */
    private static final Pattern PART_OF_VIRTUALENV =
            Pattern.compile("/(pyvenv\\.cfg|lib64|bin/((python|pypy|\\x{1D70B}thon)[0-9.]*t?|activate_this\\.py)"
                    + "|lib/[^/]+/site-packages/(_virtualenv\\.(py|pth)|[^/]+\\.virtualenv))");

    private static final Pattern IN_SITE =
            Pattern.compile("(.*?/(?:site|dist)-packages/(([^/.]*)[^/]*)).*", Pattern.DOTALL);

    private final Selection selection;
    private final PackageRecords records;
    private final DebianPackages debian = new DebianPackages();
    private final Map<String, SortedFile> sorted = new HashMap<>();

    private SharingRule(Selection selection) throws IOException {
        this.selection = selection;
        records = new PackageRecords(selection.files());
    }

    /** Returns the files that travel. A file of the own lab's may have the name of a shared one, which it then replaces. */
    public static List<SortedFile> sort(Selection selection) throws IOException {
        var rule = new SharingRule(selection);
        List<SortedFile> all = new ArrayList<>();
        for (SoftwareFile file : selection.files().values()) {
            if (file.name().contains("/conda-meta/")) {
                if (file.name().endsWith("/conda-meta/history")) {
                    all.add(generated(file, ""));
                }
            } else if (!isUnused(file)) {
                SortedFile decided = rule.decide(file);
                all.add(decided);
                if (!decided.shared() && placeInVirtualenv(file).equals("/bin/activate")) {
                    all.add(generated(file, activateScript(file.root().label().path())));
                }
            }
        }
        return all;
    }

    /** Returns the names by which a job would use the file: its module's, its R package's or its own. */
    static Set<String> wordsOf(SoftwareFile file) {
        Matcher inSite = IN_SITE.matcher(file.name());
        if (inSite.matches()) {
            return Set.of(inSite.group(3));
        }
        Path folder = SmallFiles.parent(Path.of(file.name()));
        return Set.of(folder.endsWith("libs") ? SmallFiles.name(SmallFiles.parent(folder)) : file.fileName());
    }

    private SortedFile decide(SoftwareFile file) throws IOException {
        SortedFile decided = sorted.get(file.name());
        if (decided == null) {
            decided = byOrigin(file);
            if (!decided.shared() && !selection.named().isEmpty() && selection.isNamed(Path.of(file.name()))) {
                decided = SortedFile.shared(file, file.root().label(), decided.group());
            }
            sorted.put(file.name(), decided);
        }
        return decided;
    }

    private SortedFile byOrigin(SoftwareFile file) throws IOException {
        SoftwareRoot root = file.root();
        if (file.isBytecode()) {
            SoftwareFile source = selection.files().get(sourceOf(file.name()));
            if (source != null && !source.isBytecode()) {
                return decide(source).applyTo(file);
            }
        }
        if (root.origin() == SoftwareRoot.Origin.LINK) {
            SoftwareFile target =
                    selection.files().get(LinkChain.real(file.source()).toString());
            return target == null || target.isLink() || decide(target).shared()
                    ? SortedFile.shared(file, root.label(), file.name())
                    : decide(target).applyTo(file);
        }
        List<ListedFile> listings = records.of(file);
        for (ListedFile listing : listings) {
            Optional<Path> project = records.editableProject(listing);
            if (project.isPresent()) {
                var unknown = new Selection.Editable(project.get(), Set.of(), selection.isNamed(project.get()));
                return ofEditable(file, selection.editables().getOrDefault(project.get(), unknown));
            }
            if (listing.matches(file)) {
                SoftwareFile list = listing.list();
                return SortedFile.shared(
                        file,
                        list.root().label(),
                        records.rPackageOf(list.name()).orElse(list.name()));
            }
        }
        if (root.origin() == SoftwareRoot.Origin.USER) {
            return SortedFile.withheld(file, root.label(), root.words());
        }
        Selection.Editable editable = selection.editables().get(Path.of(file.name()));
        if (editable != null) {
            return ofEditable(file, editable);
        }
        return isInstalledUnlisted(file, !listings.isEmpty())
                ? SortedFile.shared(file, root.label(), root.path().toString())
                : ofUser(file, !listings.isEmpty());
    }

    private boolean isInstalledUnlisted(SoftwareFile file, boolean changed) throws IOException {
        String name = file.name();
        if (file.isRegular() && (name.endsWith("/sitecustomize.py") || name.matches(".*/R(environ|profile)\\.site"))) {
            return name.startsWith("/etc/") && DebianPackages.isUnchangedSetting(file);
        }
        if (name.startsWith(DebianPackages.PYTHON_PACKAGES)) {
            return debian.listsPythonFile(name);
        }
        String kind = file.root().label().kind();
        boolean inEnvironment = kind.equals(PackageEnvironment.CONDA) || kind.equals(PackageEnvironment.VIRTUALENV);
        return (UserFolders.isDistribution(file.source()) && !inEnvironment)
                || (file.root().origin() == SoftwareRoot.Origin.INSTALLER && !changed)
                || name.endsWith("/site-packages/README.txt")
                || PART_OF_VIRTUALENV.matcher(placeInVirtualenv(file)).matches();
    }

    private static SortedFile ofEditable(SoftwareFile file, Selection.Editable editable) {
        if (editable.named()) {
            return SortedFile.shared(file, editable.label(), editable.project().toString());
        }
        return SortedFile.withheld(
                file, editable.label(), isInBin(file) ? Set.of(file.fileName()) : editable.modules());
    }

    /** Says what a file is that the user added to an environment, or changed there. */
    private SortedFile ofUser(SoftwareFile file, boolean changed) {
        Path path = Path.of(file.name());
        if (file.isBytecode()
                || file.state().type() == FileState.Type.FOLDER
                || placeInVirtualenv(file).equals("/bin/activate")) {
            return SortedFile.unmentioned(file);
        }
        if (path.endsWith("sitecustomize.py") || path.endsWith("usercustomize.py")) {
            return SortedFile.withheld(file, new SoftwareLabel("the Python startup file", path), Set.of("python"));
        }
        Optional<Path> rPackage = records.rPackageOf(file.name()).map(Path::of);
        if (rPackage.isPresent()) {
            var label = new SoftwareLabel("the changed R package", rPackage.get());
            return SortedFile.withheld(file, label, Set.of(SmallFiles.name(rPackage.get())));
        }
        Matcher inSite = IN_SITE.matcher(file.name());
        if (inSite.matches()
                && (changed || file.name().endsWith(".py") || file.name().endsWith(".so"))) {
            var label = new SoftwareLabel(
                    changed ? "the changed Python module" : "the Python module", Path.of(inSite.group(1)));
            return SortedFile.withheld(file, label, wordsOf(file));
        }
        if (isInBin(file)) {
            return SortedFile.withheld(file, new SoftwareLabel("the program", path), Set.of(file.fileName()));
        }
        var leftovers = new SoftwareLabel(
                "what no package installed in", file.root().label().path());
        return SortedFile.withheld(file, leftovers, Set.of());
    }

    private static boolean isInBin(SoftwareFile file) {
        return file.name().endsWith("/bin/" + file.fileName());
    }

    private static boolean isUnused(SoftwareFile file) {
        String name = file.name();
        if (file.root().origin() == SoftwareRoot.Origin.INSTALLER) {
            // A Python built from source has these in great bulk: bytecode for -O, and the library for embedding it.
            return name.endsWith(".opt-1.pyc") || name.endsWith(".opt-2.pyc") || name.endsWith(".a");
        }
        String place = placeInVirtualenv(file);
        return !place.isEmpty() && UNUSED_IN_VIRTUALENV.matcher(place).matches();
    }

    /** Returns the rest of its name after its virtualenv's, or "". */
    private static String placeInVirtualenv(SoftwareFile file) {
        SoftwareLabel label = file.root().label();
        String top = label.path().toString();
        return label.kind().equals(PackageEnvironment.VIRTUALENV) && file.name().startsWith(top)
                ? file.name().substring(top.length())
                : "";
    }

    private static String sourceOf(String bytecode) {
        int cache = bytecode.lastIndexOf("/__pycache__/");
        if (cache < 0) {
            return bytecode.substring(0, bytecode.length() - 1);
        }
        String name = bytecode.substring(cache + "/__pycache__".length());
        return name.endsWith(".pyc") ? bytecode.substring(0, cache) + name.substring(0, name.indexOf('.')) + ".py" : "";
    }

    private static SortedFile generated(SoftwareFile replaced, String content) {
        SoftwareRoot root = replaced.root();
        return SortedFile.shared(
                SoftwareFile.generated(Path.of(replaced.name()), content, root),
                root.label(),
                root.path().toString());
    }

    private static String activateScript(Path virtualenv) {
        return """
                # Stands in for this virtualenv's own script, to which its user may have added secrets.
                _OLD_VIRTUAL_PATH=$PATH
                deactivate() {
                    PATH=$_OLD_VIRTUAL_PATH
                    unset VIRTUAL_ENV
                }
                export VIRTUAL_ENV='%s'
                export PATH="$VIRTUAL_ENV/bin:$PATH"
                """.formatted(virtualenv.toString().replace("'", "'\\''"));
    }
}
