package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.workspace.SlotFolders;
import org.jspecify.annotations.Nullable;

/**
 * Puts the machine's bash into a sealed sandbox, as the launcher that starts tasks. The kernel lets no task trace, or open the pipes
 * of, a process whose program it may not read, so the program is a copy that can only be run.
 *
 * <p>An image may have no bash, or libraries of its own making. So where a job changes the system, the launcher gets the machine's
 * loader and libraries too, and loads nothing of the job's.
 */
final class LauncherShell {
    private static final Path BASH = Path.of("/bin/bash");
    private static final String FOLDER = SystemMounts.PRIVATE + "/launcher";
    private static final Pattern LIBRARY = Pattern.compile("(/\\S+) \\(0x");
    private static final long LDD_MILLIS = 60_000;

    private static @Nullable List<Path> libraries;

    private LauncherShell() {}

    /** Mounts bash, to run on the system's libraries, and returns its command. */
    static List<String> onSystemLibraries(MountTable table, SlotFolders folders) throws IOException {
        return List.of(mountUnreadable(table, BASH, SystemMounts.PRIVATE + "/bash", folders));
    }

    /** Mounts bash with all that it loads, and returns its command. It must run in the C locale, since another may load a converter. */
    static List<String> onOwnLibraries(MountTable table, SlotFolders folders) throws IOException {
        String loader = "";
        for (Path library : libraries()) {
            String place = FOLDER + "/" + FileNames.of(library);
            if (FileNames.of(library).startsWith("ld")) {
                loader = mountUnreadable(table, library, place, folders);
            } else {
                table.replace(place, readOnly(library));
            }
        }
        if (loader.isEmpty()) {
            return onSystemLibraries(table, folders);
        }
        table.replace(FOLDER + "/bash", readOnly(BASH));
        for (var setting : Map.of(
                        "ld.so.preload", "", "nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")
                .entrySet()) {
            if (table.find("/etc/" + setting.getKey()).isPresent()) {
                table.replace(
                        "/etc/" + setting.getKey(),
                        readOnly(Files.writeString(folders.root().resolve(setting.getKey()), setting.getValue())));
            }
        }
        return List.of(loader, "--inhibit-cache", "--library-path", FOLDER, FOLDER + "/bash");
    }

    /** Returns the folders in which this machine keeps its common libraries. */
    static List<Path> libraryFolders() throws IOException {
        return Stream.concat(
                        libraries().stream().map(Path::getParent),
                        Stream.of(Path.of("/usr/lib64"), Path.of("/usr/lib")))
                .distinct()
                .toList();
    }

    private static String mountUnreadable(MountTable table, Path program, String place, SlotFolders folders)
            throws IOException {
        Path copy = Files.copy(program, folders.root().resolve("launcher"));
        FileTrees.setMode(copy, 0100);
        table.replace(place, readOnly(copy));
        return place;
    }

    private static MountTable.Mount readOnly(Path file) throws IOException {
        return new MountTable.Mount(MountTable.Kind.READ_ONLY, file.toRealPath());
    }

    private static synchronized List<Path> libraries() throws IOException {
        if (libraries == null) {
            List<Path> linked = LIBRARY.matcher(
                            ExternalProgram.output(new ProcessBuilder("ldd", BASH.toString()), LDD_MILLIS))
                    .results()
                    .map(match -> Path.of(match.group(1)))
                    .toList();
            // Before 2.34, the C library loads this one to read /etc/passwd.
            libraries = Stream.concat(
                            linked.stream(),
                            linked.stream()
                                    .map(library -> library.resolveSibling("libnss_files.so.2"))
                                    .filter(Files::exists)
                                    .limit(1))
                    .toList();
        }
        return libraries;
    }
}
