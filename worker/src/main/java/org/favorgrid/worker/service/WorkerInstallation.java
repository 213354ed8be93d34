package org.favorgrid.worker.service;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.store.FavorHome;

/**
 * The state of the worker that is set up in a FAVOR_HOME, as {@code favor doctor} needs to know it.
 *
 * @param connected the running worker has a link to its peer
 * @param brokenDetectors why, by name
 * @param failedProbes why, by name
 */
public record WorkerInstallation(
        boolean running,
        boolean connected,
        boolean sandboxed,
        boolean allowsNetwork,
        List<Path> shares,
        Path workFolder,
        Map<String, String> brokenDetectors,
        Map<String, String> failedProbes) {
    /** Whether anyone has set up a worker there, or tried to start one. */
    public static boolean isWanted(FavorHome home) {
        return Stream.of("worker.toml", "worker/worker.key", "worker/lock")
                .anyMatch(name -> Files.exists(home.root().resolve(name)));
    }

    /** Reads its settings as it would at its start, and asks it if it runs. */
    public static WorkerInstallation of(FavorHome home) throws IOException {
        WorkerSettings settings = WorkerSettings.read(WorkerOverrides.NONE, home.root());
        Path work = settings.workFolder.orElse(home.worker());
        Optional<String> answer = ControlSocket.ask(home.worker(), ControlSocket.Request.STATUS);
        if (answer.isEmpty()) {
            return new WorkerInstallation(
                    false,
                    false,
                    !settings.noSandbox,
                    settings.allowNetwork,
                    settings.shares,
                    work,
                    Map.of(),
                    Map.of());
        }
        WorkerStatus status = new ObjectMapper().readValue(answer.get(), WorkerStatus.class);
        Map<String, String> detectors = new TreeMap<>();
        status.detectors().stream()
                .filter(each -> each.health().equals("broken"))
                .forEach(each -> detectors.put(each.name(), each.detail()));
        Map<String, String> probes = new TreeMap<>();
        status.probes().stream()
                .filter(each -> each.health().equals("failed"))
                .forEach(each -> probes.put(each.name(), each.detail()));
        boolean sandboxed = Objects.equals(status.attributes().get("sandbox"), true);
        return new WorkerInstallation(
                true, status.connected(), sandboxed, settings.allowNetwork, settings.shares, work, detectors, probes);
    }
}
