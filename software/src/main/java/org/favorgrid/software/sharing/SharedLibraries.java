package org.favorgrid.software.sharing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.binary.ElfProgram;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.ParallelWork;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;
import org.favorgrid.software.find.Selection;
import org.favorgrid.store.FileState;
import org.jspecify.annotations.Nullable;

/** Finds the shared libraries that travelling programs load, and theirs in turn, and what all of them need of a worker. */
public final class SharedLibraries {
    /** The C library belongs to the worker's loader, and a GPU's driver to its kernel. */
    private static final Pattern WORKERS_OWN =
            Pattern.compile("(ld-linux.*|ld64|libnss_.*|libnvidia-.*|libnvcuvid|libnvoptix"
                    + "|lib(c|m|mvec|dl|rt|pthread|util|resolv|anl|BrokenLocale|thread_db|cuda|cudadebugger|[A-Z]+\\w*_nvidia))\\.so.*"
                    + "|libnsl\\.so\\.1");

    private static final SoftwareRoot SYSTEM_ROOT = new SoftwareRoot(
            Path.of(Software.LIBRARIES),
            new SoftwareLabel("the system libraries from", Path.of("/usr/lib")),
            SoftwareRoot.Origin.INSTALLER);

    private record Loader(SortedFile sorted, ElfProgram program, Set<String> words, boolean sharesOwn) {}

    private final Selection selection;
    private final UserFolders folders;
    private final List<Path> libraryPath;
    private final List<Path> systemFolders = new ArrayList<>();
    private final Set<String> present = new HashSet<>();
    private final Map<String, SortedFile> added = new TreeMap<>();
    private final Map<String, String> consulted = new TreeMap<>();
    private final Set<Path> usedOfLibraryPath = new HashSet<>();
    private final Map<Path, Boolean> exists = new HashMap<>();
    private final Queue<Loader> unread = new ArrayDeque<>();
    private @Nullable Loader newest;

    public SharedLibraries(Selection selection, List<SortedFile> files) throws IOException {
        this.selection = selection;
        folders = selection.folders();
        libraryPath = folders.paths(folders.variable("LD_LIBRARY_PATH"));
        addConfigured(Path.of("/etc/ld.so.conf"));
        for (Path settings : SmallFiles.children(Path.of("/etc/ld.so.conf.d"))) {
            addConfigured(settings);
        }
        Stream.of("/lib64", "/usr/lib64", "/lib", "/usr/lib").map(Path::of).forEach(systemFolders::add);
        List<SortedFile> candidates = new ArrayList<>();
        for (SortedFile each : files) {
            SoftwareFile file = each.file();
            boolean library = file.fileName().contains(".so");
            if (library) {
                present.add(file.root().label().path() + "\0" + file.fileName());
            }
            if (file.isRegular()
                    && !file.isGenerated()
                    && (library || (file.state().mode() & 0111) != 0)) {
                candidates.add(each);
            }
        }
        candidates.sort(Comparator.comparing(each -> each.file().name()));
        List<Optional<ElfProgram>> programs =
                ParallelWork.map(candidates, each -> ElfProgram.read(each.file().source()));
        // Shared files come first, so that a library that any of them loads is shared too.
        for (boolean shared : List.of(true, false)) {
            for (int i = 0; i < candidates.size(); i++) {
                SortedFile each = candidates.get(i);
                if (each.shared() == shared && programs.get(i).isPresent()) {
                    boolean sharesOwn = each.file().root().origin() == SoftwareRoot.Origin.INSTALLER
                            || selection.isNamed(Path.of(each.file().name()));
                    Set<String> words = shared ? SharingRule.wordsOf(each.file()) : each.words();
                    unread.add(new Loader(each, programs.get(i).get(), words, sharesOwn));
                }
            }
            while (!unread.isEmpty()) {
                addThoseOf(unread.remove());
            }
        }
    }

    public Collection<SortedFile> files() {
        return added.values();
    }

    /** Returns the stamp of each path that was looked at beyond the job's own files. */
    public Map<String, String> consulted() {
        return consulted;
    }

    /** Returns the folders of the user's LD_LIBRARY_PATH in which something was found. */
    public List<String> libraryPath() {
        return libraryPath.stream()
                .filter(usedOfLibraryPath::contains)
                .map(folder -> LinkChain.real(folder).toString())
                .distinct()
                .toList();
    }

    public Optional<TaskNeeds.Requirement> platform() {
        return Optional.ofNullable(newest).map(loader -> {
            SoftwareLabel label = loader.sorted().file().root().label();
            return loader.program().requirement(label.kind() + " " + folders.shown(label.path()));
        });
    }

    /** Returns what changes when a path is replaced, or comes to lead elsewhere. */
    public static String stampOf(Path path) throws IOException {
        return Files.exists(path) ? FileState.of(path.toRealPath()).stamp() : "";
    }

    private void addConfigured(Path settings) throws IOException {
        for (String line : SmallFiles.lines(settings)) {
            if (line.startsWith("/")) {
                systemFolders.add(Path.of(line));
            }
        }
    }

    private void addThoseOf(Loader loader) throws IOException {
        SoftwareFile file = loader.sorted().file();
        boolean ofSystem = file.name().startsWith(Software.LIBRARIES + "/");
        // A worker prefers its own system libraries, so the age of this machine's rules none out.
        if (!ofSystem
                && (newest == null
                        || loader.program().glibc() > newest.program().glibc())) {
            newest = loader;
        }
        String origin = SmallFiles.parent(ofSystem ? file.source() : Path.of(file.name()))
                .toString();
        List<Path> runPath = folders.paths(
                loader.program().runPath().replace("${ORIGIN}", origin).replace("$ORIGIN", origin));
        for (String name : loader.program().needed()) {
            if (WORKERS_OWN.matcher(name).matches()
                    || addFirst(name, name.startsWith("/") ? List.of(Path.of("/")) : runPath, loader)
                            .isPresent()) {
                continue;
            }
            Optional<Path> folder = addFirst(name, libraryPath, loader);
            if (folder.isPresent() && !UserFolders.isSystem(folder.get())) {
                usedOfLibraryPath.add(folder.get());
            }
            // An interpreter's own run path, or its start script, leads its modules to the libraries that came with it.
            if (folder.isEmpty() && !present.contains(file.root().label().path() + "\0" + name)) {
                addFirst(name, systemFolders, loader);
            }
        }
    }

    /** Adds the library from the first of the folders that has it, and returns that folder. */
    private Optional<Path> addFirst(String name, List<Path> places, Loader loader) throws IOException {
        for (Path place : places) {
            Path path = place.resolve(name);
            if (selection.files().containsKey(path.normalize().toString())) {
                return Optional.of(place);
            }
            Boolean usable = exists.get(path);
            if (usable == null) {
                consulted.put(path.toString(), stampOf(path));
                usable = Files.isRegularFile(path)
                        && Files.isReadable(path)
                        && ElfProgram.read(path).isPresent()
                        && !folders.isSecret(path.toRealPath());
                exists.put(path, usable);
            }
            if (usable) {
                add(path, UserFolders.isSystem(place) || systemFolders.contains(place), loader);
                return Optional.of(place);
            }
        }
        return Optional.empty();
    }

    private void add(Path path, boolean inSystemFolder, Loader loader) throws IOException {
        Path real = path.toRealPath();
        Path own = LinkChain.real(SmallFiles.parent(path)).resolve(SmallFiles.name(path));
        boolean byName = inSystemFolder && (UserFolders.isSystem(path) || systemFolders.contains(path.getParent()));
        String name = byName ? Software.LIBRARIES + "/" + path.getFileName() : own.toString();
        // The own lab sees the job folder, and a build there may replace the library.
        if (selection.files().containsKey(own.toString()) || (own.startsWith(folders.job()) && !loader.sharesOwn())) {
            return;
        }
        boolean shared = loader.sorted().shared()
                && (loader.sharesOwn() || UserFolders.isDistribution(real) || selection.isNamed(real));
        SortedFile known = added.get(name);
        Set<String> words = new TreeSet<>(loader.words());
        if (known != null) {
            words.addAll(known.words());
            if (known.shared() || (!shared && words.equals(known.words()))) {
                return;
            }
        }
        var label = new SoftwareLabel("the library", real);
        SoftwareRoot root = byName ? SYSTEM_ROOT : new SoftwareRoot(own, label, SoftwareRoot.Origin.USER);
        var file = new SoftwareFile(name, real, FileState.of(real), "", root);
        SortedFile sorted;
        if (shared) {
            sorted = SortedFile.shared(
                    file, byName ? root.label() : loader.sorted().label().orElse(label), name);
        } else if (loader.sorted().shared()) {
            sorted = SortedFile.withheld(file, label, words);
        } else {
            sorted = new SortedFile(file, false, loader.sorted().label(), name, words);
        }
        added.put(name, sorted);
        Optional<ElfProgram> program = ElfProgram.read(real);
        if (program.isPresent()) {
            unread.add(new Loader(sorted, program.get(), loader.words(), loader.sharesOwn()));
        }
    }
}
