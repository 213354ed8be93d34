package org.favorgrid.cluster.service;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How pilots' workers run on each node.
 *
 * @param workFolder where tasks' files go, if not in the node's temporary folder
 * @param shares the folders that tasks may read
 */
public record NodeSettings(Optional<Path> workFolder, List<Path> shares, boolean noSandbox) {
    /** These settings as arguments of {@code favor cluster pilot}. */
    List<String> arguments() {
        List<String> words = new ArrayList<>(noSandbox ? List.of("--no-sandbox") : List.of());
        shares.forEach(share -> words.add("--share=" + share.toAbsolutePath()));
        workFolder.ifPresent(folder -> words.add("--work-dir=" + folder.toAbsolutePath()));
        return words;
    }
}
