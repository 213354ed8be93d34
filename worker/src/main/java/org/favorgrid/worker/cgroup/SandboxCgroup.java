package org.favorgrid.worker.cgroup;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import org.favorgrid.store.FileTrees;
import org.slf4j.LoggerFactory;

/** The control group of one sandbox. Its events are never reset, so the sandbox must end once the kernel has acted in it. */
public final class SandboxCgroup {
    /** What the kernel has done to hold a limit. */
    public enum Enforcement {
        /** It killed a process, because the task had used all of its own memory. */
        OWN_MEMORY,
        /** It killed a process, because all tasks together or the whole machine had run out of memory. */
        SHARED_MEMORY,
        /** It refused a new process or thread. */
        PROCESSES
    }

    private final Cgroup group;

    SandboxCgroup(Cgroup group) {
        this.group = group;
    }

    public Optional<Enforcement> enforcement() throws IOException {
        if (group.hasSeen(Cgroup.MEMORY, "oom_kill")) {
            // A kill is counted where the victim was, and "oom" where the limit was.
            return Optional.of(
                    group.hasSeen(Cgroup.MEMORY, "oom") ? Enforcement.OWN_MEMORY : Enforcement.SHARED_MEMORY);
        }
        return group.hasSeen(Cgroup.PROCESSES, "max") ? Optional.of(Enforcement.PROCESSES) : Optional.empty();
    }

    /** Removes the group, whose processes must have ended. */
    public void remove() {
        try {
            Files.delete(group.folder());
        } catch (IOException e) {
            LoggerFactory.getLogger(SandboxCgroup.class)
                    .warn("cannot remove a sandbox's control group: {}", FileTrees.describe(e));
        }
    }
}
