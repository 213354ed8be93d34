package org.favorgrid.peer.lab;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.ConcurrentHashMap;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.ProbeOutput;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.store.ExternalProgram;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The capacities of the lab's counted resources, which their probes keep up to date. */
final class ResourceCapacities implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResourceCapacities.class);
    private static final long PATIENCE_MILLIS = 30_000;

    private final Map<String, LabRules.Resource> known = new ConcurrentHashMap<>();
    private final List<PeerSettings.Resource> declared;
    private final List<Thread> threads = new ArrayList<>();

    ResourceCapacities(List<PeerSettings.Resource> declared) {
        this.declared = declared;
        declared.forEach(resource -> known.put(
                resource.name(),
                new LabRules.Resource(
                        resource.capacity(), resource.probe().isEmpty() ? "" : "its probe has not answered yet")));
    }

    /** Each probe has its own thread, so that one which hangs delays no other. */
    void start(Path folder, Runnable onChange) {
        for (PeerSettings.Resource resource : declared) {
            if (!resource.probe().isEmpty()) {
                threads.add(DaemonThreads.start("probe", () -> watch(resource, folder, onChange)));
            }
        }
    }

    Map<String, LabRules.Resource> now() {
        return Map.copyOf(known);
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
    }

    private void watch(PeerSettings.Resource resource, Path folder, Runnable onChange) {
        try {
            while (true) {
                LabRules.Resource found = probe(resource, folder);
                if (Thread.interrupted()) {
                    return;
                }
                if (!found.equals(known.put(resource.name(), found))) {
                    if (!found.problem().isEmpty()) {
                        LOG.warn("nothing new may use {}: {}", resource.name(), found.problem());
                    }
                    onChange.run();
                }
                Thread.sleep(resource.everyMillis());
            }
        } catch (InterruptedException closing) {
            // The lab has closed.
        }
    }

    /** Without an answer there is no capacity, since the limit is there to protect something. */
    private static LabRules.Resource probe(PeerSettings.Resource resource, Path folder) {
        try {
            String printed = ExternalProgram.output(
                            new ProcessBuilder("bash", "-c", resource.probe()).directory(folder.toFile()),
                            PATIENCE_MILLIS)
                    .strip();
            OptionalDouble capacity = new Attributes(
                            ProbeOutput.parse(printed.matches("-?[0-9.]+") ? "capacity = " + printed : printed))
                    .get("capacity")
                    .number();
            return capacity.isPresent()
                    ? new LabRules.Resource((int) Math.max(0, capacity.getAsDouble()), "")
                    : new LabRules.Resource(0, "its probe printed neither a number nor `capacity = N`");
        } catch (IOException e) {
            return new LabRules.Resource(0, "its probe " + e.getMessage());
        } catch (IllegalArgumentException e) {
            return new LabRules.Resource(0, "its probe cannot be understood at " + e.getMessage());
        }
    }
}
