package org.favorgrid.worker.cgroup;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.process.LimitEnforcer;
import org.slf4j.LoggerFactory;

/** The control group of one sandbox. */
public final class SandboxCgroup implements LimitEnforcer {
    private final Cgroup group;

    SandboxCgroup(Cgroup group) {
        this.group = group;
    }

    @Override
    public Optional<Enforcement> enforcement() throws IOException {
        if (group.hasSeen(Cgroup.MEMORY, "oom_kill")) {
            // A kill is counted where the victim was, and "oom" where the limit was.
            return Optional.of(
                    group.hasSeen(Cgroup.MEMORY, "oom") ? Enforcement.OWN_MEMORY : Enforcement.SHARED_MEMORY);
        }
        return group.hasSeen(Cgroup.PROCESSES, "max") ? Optional.of(Enforcement.PROCESSES) : Optional.empty();
    }

    @Override
    public void remove() {
        try {
            Files.delete(group.folder());
        } catch (IOException e) {
            LoggerFactory.getLogger(SandboxCgroup.class)
                    .warn("cannot remove a sandbox's control group: {}", FileTrees.describe(e));
        }
    }
}
