package org.favorgrid.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.LocalDisk;
import org.favorgrid.worker.cgroup.WorkerCgroup;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.sandbox.Sandbox;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a worker for its lab: checks the machine, enrols it if need be, and takes tasks until it is stopped. */
public final class WorkerService {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerService.class);

    private interface Step {
        void take() throws IOException;
    }

    private final FavorHome home;
    private final WorkerSettings settings;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    public WorkerService(FavorHome home, WorkerSettings settings) {
        this.home = home;
        this.settings = settings;
    }

    /** Returns once the worker has been stopped, or its owner has drained it. */
    @SuppressWarnings("try") // the lock and the socket are only held
    public void run() throws IOException {
        Path folder = home.worker();
        // Every problem of this machine is found before the invitation is used up.
        try (FolderLock lock = FolderLock.tryTake(folder)
                .orElseThrow(() -> new FavorException(
                        "a worker is already running from " + folder + ". Give a second one its own FAVOR_HOME."))) {
            Path work = prepare(settings.workFolder, folder);
            Sandbox sandbox = sandbox(settings, home.root(), work);
            warnOf(settings);
            sandbox.whyCopied()
                    .filter(why -> !ThisSystem.IS_WINDOWS)
                    .ifPresent(why -> LOG.warn(
                            "job folders cannot be mounted ({}), so each slot copies them, and other labs' jobs run here only with --only-inputs",
                            why));
            var enroller = new WorkerEnroller(
                    folder, settings.invitation, settings.unattended, MachineFacts.hostName(), MachineFacts.stamp());
            boolean going = unlessStopped(enroller::enrol);
            while (going) {
                try (var session = new WorkerSession(settings, sandbox, enroller.keyFile(), work);
                        var control = new ControlSocket(folder, session::answer)) {
                    going = session.work(stopped);
                }
                going = going && unlessStopped(enroller::leaveKeyToTwin);
            }
        }
    }

    /** Makes {@link #run} return. Any thread may call it. */
    public void stop() {
        stopped.complete(true);
    }

    /** Enrolling may wait for the peer for ever. Tells whether it ended before a signal came. */
    private boolean unlessStopped(Step step) {
        Runnable body = () -> {
            try {
                step.take();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        CompletableFuture.anyOf(stopped, CompletableFuture.runAsync(body, task -> DaemonThreads.start("enrol", task)))
                .join();
        return !stopped.isDone();
    }

    private static Sandbox sandbox(WorkerSettings settings, Path home, Path work) throws IOException {
        Sandbox sandbox = settings.noSandbox
                ? Sandbox.unconfined()
                : Sandbox.sealed(home, settings.shares, settings.allowNetwork);
        if (ThisSystem.IS_WINDOWS) {
            // Job Objects keep the limits and the priority.
            return sandbox;
        }
        if (sandbox.isSealed()) {
            // A share may hold the invitation, or other jobs' files.
            for (Path secret :
                    Stream.concat(settings.file.stream(), Stream.of(work)).toList()) {
                sandbox = secret.toRealPath().startsWith(home) ? sandbox : sandbox.hiding(secret);
            }
        }
        sandbox = WorkerCgroup.claim().map(sandbox::limitedBy).orElse(sandbox);
        return settings.dedicated ? sandbox : sandbox.yielding();
    }

    private static void warnOf(WorkerSettings settings) {
        settings.file.ifPresent(file -> LOG.info("the settings are in {}", file));
        if (settings.dedicated && settings.detectors.hours().isPresent()) {
            LOG.warn("a dedicated worker keeps no hours, so it takes tasks at any time");
        }
        if (settings.noSandbox && settings.unattended && settings.invitation.isPresent()) {
            LOG.warn("without a sandbox, tasks can read the invitation in worker.toml");
        }
    }

    /** The worker empties its folder, so it makes one of its own inside the folder that the owner named. */
    private static Path prepare(Optional<Path> given, Path state) {
        try {
            Path own = given.isPresent()
                    ? Files.createDirectories(given.get())
                            .resolve("favor-"
                                    + Blob.of(state.toString().getBytes(UTF_8))
                                            .digest()
                                            .substring(0, 12))
                    : LocalDisk.isLocal(state)
                            ? state
                            : LocalDisk.folderFor(state.resolve("local-disk"), LocalDisk::isLocal);
            for (String part : List.of("work", "cache")) {
                FileTrees.createPrivate(own.resolve(part));
            }
            return own;
        } catch (IOException e) {
            throw new FavorException(
                    "cannot use the work folder " + FileTrees.describe(e)
                            + ". Name a folder that you can write with --work-dir."
                            + (ThisSystem.IS_WINDOWS
                                    ? ""
                                    : " The service favor-worker can write only those in its ReadWritePaths."),
                    e);
        }
    }
}
