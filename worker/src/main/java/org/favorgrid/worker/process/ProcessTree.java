package org.favorgrid.worker.process;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.system.ThisSystem;

/** All the processes that a slot's launcher has started, without the launcher itself. Any thread may use it. */
public interface ProcessTree {
    enum Ability {
        /** Without it, memory and processes have no limit. */
        MEASURE,
        /** Without it, an attempt that should be suspended or asked to save is ended. */
        SIGNAL
    }

    /**
     * One measurement of the tree.
     *
     * @param memoryBytes what the system could not just drop, with each shared page counted once
     */
    record Usage(long memoryBytes, int threads) {
        public static final Usage NONE = new Usage(0, 0);
    }

    /**
     * What was known as the processes were told to end.
     *
     * @param cutShort files, as tasks name them, that only processes without a handler had open for writing
     */
    record Termination(Set<String> cutShort) {}

    /**
     * A process that has not ended.
     *
     * @param orphan its parent is no part of the tree
     * @param asleep its first thread waits for something
     */
    record Member(long pid, long parent, boolean orphan, boolean asleep) {}

    /** What trees can do on this system. */
    static Set<Ability> abilities() {
        return ThisSystem.IS_WINDOWS || LinuxProcessTree.WORKS ? Set.of(Ability.values()) : Set.of();
    }

    /**
     * The tree below a launcher.
     *
     * @param adoptsOrphans the launcher is process 1 of a namespace, and not just the leader of a session
     */
    static ProcessTree below(long launcher, boolean adoptsOrphans) {
        return LinuxProcessTree.WORKS ? new LinuxProcessTree(launcher, adoptsOrphans) : new OpaqueProcessTree();
    }

    /** Measures the processes. The argument is how much their own /dev/shm holds, which they may also have mapped. */
    Usage usage(long sharedFileBytes);

    /** Returns their processor time, including that of processes which have ended. */
    long cpuMillis();

    /** Returns once each has been told to stop. Calling it again catches any that got away. */
    void suspend() throws IOException;

    void resume() throws IOException;

    /** Wakes them all with SIGTERM. Empty if there were none. */
    Optional<Termination> terminate() throws IOException;

    List<Member> living();

    /** Lists the files that its processes have open for writing, by their paths as those see them. */
    List<String> filesOpenForWriting();

    /** Says whether one of them waits to read this pipe, which is named as in /proc. */
    PipeReadState readState(String pipe);
}
