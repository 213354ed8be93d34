package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.TreeWalker;
import org.favorgrid.software.files.UserFolders;
import org.jspecify.annotations.Nullable;

/** Finds what travels with one job, and lists its files. */
public final class SoftwareFinder {
    /** A folder with more of the job's paths than this holds data, so only the folder itself is followed. */
    private static final int MAX_PATHS_IN_FOLDER = 100;

    private final UserFolders folders;
    private final JobWords words;
    private final List<Path> named;
    private final Selection selection;
    private final EnvironmentFinder environments;
    private final ProgramFinder programs;
    private final Set<Path> namedFolders = new TreeSet<>();
    private final Set<Path> addedR = new HashSet<>();
    private @Nullable RFinder rFinder;

    /** The named paths are those of {@code --software}. */
    public SoftwareFinder(UserFolders folders, JobWords words, List<Path> named) {
        this.folders = folders;
        this.words = words;
        this.named = named;
        selection = new Selection(folders);
        environments = new EnvironmentFinder(selection);
        List<Path> real = new ArrayList<>();
        for (Path path : named) {
            real.add(LinkChain.real(path));
        }
        var python = new PythonFinder(selection, environments, new EditableInstalls(selection, real));
        programs = new ProgramFinder(selection, environments, python);
    }

    /** Adds the active environments, and what the job's programs, paths and scripts lead to. */
    public void followJob(Set<String> names, Set<Path> paths, Set<Path> scripts) throws IOException {
        for (Path top : environments.active()) {
            Optional<PackageEnvironment> active = PackageEnvironment.at(LinkChain.real(top));
            if (active.isPresent() && !active.get().isBase()) {
                programs.enter(top);
            }
        }
        for (String name : new TreeSet<>(names)) {
            programs.followName(name);
        }
        Map<Path, List<Path>> byFolder = new TreeMap<>();
        for (Path path : paths) {
            byFolder.computeIfAbsent(SmallFiles.parent(path), any -> new ArrayList<>())
                    .add(path);
        }
        for (Map.Entry<Path, List<Path>> folder : byFolder.entrySet()) {
            boolean data = folder.getValue().size() > MAX_PATHS_IN_FOLDER;
            for (Path path : data ? Set.of(folder.getKey()) : new TreeSet<>(folder.getValue())) {
                programs.followPath(path);
                namedFolders.add(path);
            }
        }
        List<Path> sorted = new ArrayList<>(new TreeSet<>(scripts));
        for (Path script : sorted.subList(0, Math.min(sorted.size(), JobWords.MAX_SCRIPTS))) {
            programs.followPath(script);
            programs.followScript(LinkChain.real(script), false);
        }
        for (String conda : List.of("conda", "mamba", "micromamba")) {
            if (words.hasWhole(conda) || selection.words().contains(conda)) {
                for (Path top : environments.calledByName(words)) {
                    programs.enter(top);
                }
                break;
            }
        }
        followUsedR();
    }

    /** Adds what {@code --software} names, and returns all that was found. */
    public Selection finish() throws IOException {
        // Environments come first, since they tell which of the other folders are editable installs.
        for (Path path : named) {
            if (!Files.exists(path)) {
                throw refusal(path, "does not exist. Check the path.");
            }
            programs.enter(path);
        }
        for (Path path : named) {
            addNamed(path);
        }
        while (true) {
            followUsedR();
            Optional<SoftwareRoot> root = selection.nextUnlisted();
            if (root.isEmpty()) {
                return selection;
            }
            list(root.get().path().toString(), root.get().path(), root.get());
        }
    }

    private void followUsedR() throws IOException {
        for (Path program : List.copyOf(programs.usedR())) {
            if (addedR.add(program)) {
                r().addUsed(program, namedFolders);
            }
        }
    }

    private RFinder r() {
        if (rFinder == null) {
            rFinder = new RFinder(selection, environments, words);
        }
        return rFinder;
    }

    private void addNamed(Path path) throws IOException {
        Path real = LinkChain.real(path);
        if (selection.editables().containsKey(real) && Files.isDirectory(real)) {
            return;
        }
        check(path, real);
        selection.named().add(real);
        boolean isFolder = Files.isDirectory(real);
        if (isFolder && RFinder.isLibrary(real)) {
            r().addNamedLibrary(path);
            namedFolders.add(path);
            for (Path program : programs.usedR()) {
                r().addUsed(program, namedFolders);
            }
        } else if (isFolder && PackageEnvironment.at(real).isEmpty()) {
            selection.addThroughLinks(path, new SoftwareLabel("the folder", real), SoftwareRoot.Origin.USER);
            if (SmallFiles.has(real, "bin") || real.endsWith("bin")) {
                Path bin = SmallFiles.has(real, "bin") ? real.resolve("bin") : real;
                selection.lastOnPath().add(bin);
                for (Path program : SmallFiles.children(bin)) {
                    if (words.hasWhole(SmallFiles.name(program))) {
                        programs.followProgram(program);
                    }
                }
            }
        } else if (!isFolder) {
            boolean isProgram = SearchPath.isProgram(real);
            var label = new SoftwareLabel(isProgram ? "the program" : "the file", path);
            selection.addThroughLinks(path, label, SoftwareRoot.Origin.USER);
            if (isProgram) {
                programs.followProgram(path);
                selection.lastOnPath().add(SmallFiles.parent(path));
            }
        }
    }

    private void check(Path path, Path real) {
        if (folders.isTooWide(real)) {
            String whole = folders.home().startsWith(real) ? "home" : "job";
            throw refusal(path, "would send the whole " + whole + " folder. Name the software in it.");
        }
        if (folders.isSecret(real)) {
            throw refusal(path, "holds keys or credentials, which never travel. Leave it out.");
        }
        for (Path secret : folders.secrets()) {
            if (secret.startsWith(real) && Files.exists(secret)) {
                throw refusal(
                        path, "holds " + folders.shown(secret) + ", which never travels. Name a folder within it.");
            }
        }
        boolean kernels = real.startsWith("/proc") || real.startsWith("/sys") || real.startsWith("/dev");
        if (kernels
                || (UserFolders.isDistribution(real) && real.getNameCount() < 3 && Files.isDirectory(real))
                || !(Files.isDirectory(real) || Files.isRegularFile(real))) {
            throw refusal(path, "is part of this machine's system. Name one program or its folder, or use --image.");
        }
        if (!Files.isReadable(real)) {
            throw refusal(path, "cannot be read. Check its permissions.");
        }
    }

    private FavorException refusal(Path path, String why) {
        return new FavorException("--software " + folders.shown(path) + " " + why);
    }

    private void list(String name, Path source, SoftwareRoot root) throws IOException {
        List<SoftwareFile> links = new ArrayList<>();
        for (SoftwareFile file : TreeWalker.list(name, source, root, folders.secrets())) {
            if (selection.files().putIfAbsent(file.name(), file) == null && file.isLink() && mayLeave(file, source)) {
                links.add(file);
            }
        }
        if (selection.files().size() > Software.MAX_FILES) {
            throw TreeWalker.tooManyFiles(root.label());
        }
        links.sort(Comparator.comparing(SoftwareFile::name));
        for (SoftwareFile link : links) {
            followLink(link);
        }
    }

    private static boolean mayLeave(SoftwareFile link, Path top) {
        return link.root().origin() != SoftwareRoot.Origin.LINK
                && link.text().indexOf('/') >= 0
                && !link.source().resolveSibling(link.text()).normalize().startsWith(top);
    }

    /** Follows a link out of a travelling folder, if it leads to software. Any other link travels as it is. */
    private void followLink(SoftwareFile link) throws IOException {
        SoftwareRoot root = link.root();
        Path target = LinkChain.real(link.source());
        if (!Files.exists(target)
                || folders.isSecret(target)
                || folders.isTooWide(target)
                || target.startsWith(root.label().path())
                || PythonFinder.isPython(target)) {
            return;
        }
        if (target.startsWith("/etc") && root.origin() == SoftwareRoot.Origin.INSTALLER) {
            if (Files.isRegularFile(target)) {
                selection.addThroughLinks(link.source(), root.label(), root.origin());
            }
        } else if (RFinder.isPackage(target) || (!UserFolders.isSystem(target) && isPartOfPackage(link, target))) {
            // It takes the link's place, since renv and uv make more links than there can be mounts.
            if (!link.source().startsWith(target)
                    && link.name().equals(link.source().toString())) {
                selection.files().remove(link.name());
                list(link.name(), target, root);
            }
        } else if (!UserFolders.isSystem(target) && SearchPath.isProgram(target)) {
            if (selection.isNamed(link.source())) {
                selection.named().add(target);
            }
            Set<String> used = Set.copyOf(selection.words());
            programs.followProgram(link.source().resolveSibling(link.text()));
            // The job need not use every program of a folder.
            if (!used.contains(link.fileName())) {
                selection.words().retainAll(used);
            }
        }
    }

    private static boolean isPartOfPackage(SoftwareFile link, Path target) throws IOException {
        if (Files.isDirectory(target)) {
            return link.name().contains("-packages/") && EditableInstalls.isModule(target, 1);
        }
        return link.name().matches(".*\\.(py|so(\\.[0-9.]+)?)") || isInWheelCache(link, target);
    }

    /** Whether the target has the link's own place within an unpacked wheel, as under uv's --link-mode symlink. */
    private static boolean isInWheelCache(SoftwareFile link, Path target) {
        int site = link.name().lastIndexOf("/site-packages/");
        String inside = site < 0 ? "" : link.name().substring(site + "/site-packages/".length());
        return inside.contains("/") && target.endsWith(inside);
    }
}
