package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * One way to confine tasks. {@link BubblewrapDriver} seals them off from the machine, and {@link NoSandboxDriver} and {@link WindowsDriver} do not.
 * To add another, implement this interface and give {@link Sandbox} a factory for it. {@code WorkerService} and
 * {@code PilotWorker} choose among the factories.
 */
interface SandboxDriver {
    /**
     * What a driver can do on this machine.
     *
     * @param sealed tasks are kept away from the machine's files and processes, so other labs' tasks may run here
     * @param namespaces tasks can be shown a folder at a path other than its real one
     * @param networkForOwnLab the worker's own lab's tasks may use the network although they are sealed
     * @param whyCopied why the job folder must be copied, or an empty text if it can be mounted
     */
    record Abilities(boolean sealed, boolean namespaces, boolean networkForOwnLab, String whyCopied) {}

    Abilities abilities();

    /** Builds the command that starts one slot's sandbox for one job. The caller adds the program to run in it. */
    SandboxLaunch launch(SandboxRequest request) throws IOException;

    /** Builds a command that runs a program where it sees the system as tasks do, but has no job folder. */
    ProcessBuilder probe(List<String> program) throws IOException;

    /** Builds a command that runs a program sealed in a folder which it may only read. It can write nowhere but in the scratch folder. */
    default ProcessBuilder reading(Path folder, String seenAt, Path scratch, List<String> program) throws IOException {
        throw new IOException("nothing can be sealed without a sandbox");
    }

    /** Returns the real path of the share through which tasks see a path, if they do. It does not look at the disk. */
    default Optional<Path> shareHolding(Path path) {
        return Optional.empty();
    }

    /** Returns a driver that also keeps this file or folder from tasks, if it can hide anything. */
    SandboxDriver hiding(Path secret) throws IOException;
}
