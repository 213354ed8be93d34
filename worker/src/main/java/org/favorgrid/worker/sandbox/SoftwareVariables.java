package org.favorgrid.worker.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.SlotFolders;

/** Works out the variables that a job's software gives its tasks on this machine. */
final class SoftwareVariables {
    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH=";

    private SoftwareVariables() {}

    /**
     * Returns them as {@code NAME=value}.
     *
     * @param workersPath what PATH would be without the software
     * @param libraries where tasks see the folder that {@link #linkMissingLibraries} has filled, if it has
     */
    static List<String> of(Software software, String workersPath, Optional<String> libraries) {
        List<String> variables = new ArrayList<>(software.variables());
        if (!software.path().isEmpty()) {
            variables.add("PATH="
                    + software.path().stream()
                            .map(folder -> folder.equals(Software.WORKERS_PATH) ? workersPath : folder)
                            .collect(Collectors.joining(":")));
        }
        libraries.ifPresent(folder -> variables.add(software.variables().stream()
                        .filter(pair -> pair.startsWith(LIBRARY_PATH) && !pair.equals(LIBRARY_PATH))
                        .findFirst()
                        .map(own -> own + ":")
                        .orElse(LIBRARY_PATH)
                + folder));
        return variables;
    }

    /**
     * Puts the system libraries that came with the software, and that this machine lacks, into a folder of the slot. The others are left
     * out, since they would also take the place of newer ones in the machine's own programs. Empty if none is lacking.
     */
    static Optional<Path> linkMissingLibraries(InstalledSoftware software, SlotFolders folders) throws IOException {
        Optional<Path> sent = software.files()
                .map(root -> root.resolve(Software.LIBRARIES.substring(1)))
                .filter(folder -> Files.isDirectory(requireNonNull(folder.getParent()), NOFOLLOW_LINKS)
                        && Files.isDirectory(folder, NOFOLLOW_LINKS));
        Path missing = folders.root().resolve("libraries");
        for (Path library : sent.isPresent() ? FileTrees.children(sent.get()) : List.<Path>of()) {
            if (Files.isRegularFile(library, NOFOLLOW_LINKS)
                    && LauncherShell.libraryFolders().stream()
                            .noneMatch(folder -> Files.exists(folder.resolve(library.getFileName())))) {
                FileTrees.linkOrCopy(library, Files.createDirectories(missing).resolve(library.getFileName()));
            }
        }
        return Optional.of(missing).filter(Files::exists);
    }
}
