package org.favorgrid.cluster.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.favorgrid.cluster.slurm.PilotFiles;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.Json;

/** The folder under FAVOR_HOME that holds a cluster's key, its status, and its pilots' script and logs. */
public record ClusterFolder(FavorHome home, Path root) {
    public static ClusterFolder of(FavorHome home) throws IOException {
        return new ClusterFolder(home, home.cluster());
    }

    public Path key() {
        return root.resolve("cluster.key");
    }

    public PilotFiles pilotFiles() {
        return new PilotFiles(root);
    }

    void save(ClusterStatus status) throws IOException {
        Path draft = Files.writeString(root.resolve("status.new"), Json.pretty(status));
        Files.move(draft, statusFile(), StandardCopyOption.ATOMIC_MOVE);
    }

    public Optional<ClusterStatus> status() throws IOException {
        return Files.exists(statusFile())
                ? Optional.of(Json.read(Files.readString(statusFile()), ClusterStatus.class))
                : Optional.empty();
    }

    public Path statusFile() {
        return root.resolve("status.json");
    }
}
