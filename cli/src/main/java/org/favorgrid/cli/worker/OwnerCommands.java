package org.favorgrid.cli.worker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.Json;
import org.favorgrid.worker.service.ControlSocket;
import org.favorgrid.worker.service.WorkerStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The subcommands of {@code favor worker}, which speak to the worker that runs from this FAVOR_HOME. */
final class OwnerCommands {
    private static final String EXAMPLE = "%nExample:%n";
    private static final long POLL_MILLIS = 500;

    private OwnerCommands() {}

    @Command(
            name = "status",
            description = "Show what the worker does or waits for, its detectors, its probes and its attributes.",
            footerHeading = EXAMPLE,
            footer = "  favor worker status --json")
    static final class Status implements Callable<Integer> {
        @Option(names = "--json", description = "Print JSON.")
        boolean json;

        @Override
        public Integer call() throws IOException {
            Optional<WorkerStatus> status = ask(ControlSocket.Request.STATUS);
            if (status.isEmpty()) {
                return 1;
            }
            System.out.println(json ? Json.pretty(status.get()) : status.get().inFull());
            return 0;
        }
    }

    @Command(
            name = "pause",
            description = "Suspend the worker's tasks and take no more, until `resume`. It lasts through a restart.",
            footerHeading = EXAMPLE,
            footer = "  favor worker pause")
    static final class Pause implements Callable<Integer> {
        @Override
        public Integer call() throws IOException {
            return tell(ControlSocket.Request.PAUSE);
        }
    }

    @Command(
            name = "resume",
            description = "Undo `pause` or `drain`. A worker that is not dedicated still waits for an idle machine.",
            footerHeading = EXAMPLE,
            footer = "  favor worker resume")
    static final class Resume implements Callable<Integer> {
        @Override
        public Integer call() throws IOException {
            return tell(ControlSocket.Request.RESUME);
        }
    }

    @Command(
            name = "drain",
            description = "Take no more tasks. The worker exits with 0 once its tasks have ended and been collected.",
            footerHeading = EXAMPLE,
            footer = "  favor worker drain --wait && git pull && favor worker")
    static final class Drain implements Callable<Integer> {
        @Option(names = "--wait", description = "Return only when the worker has exited.")
        boolean untilExit;

        @Override
        public Integer call() throws IOException, InterruptedException {
            Optional<WorkerStatus> status = ask(ControlSocket.Request.DRAIN);
            status.ifPresent(after -> Terminal.say(after.summary()));
            return status.isEmpty() ? 1 : untilExit ? awaitExit(status.get()) : 0;
        }

        /** Says what the worker still waits for, whenever that changes. */
        private static int awaitExit(WorkerStatus first) throws IOException, InterruptedException {
            Path folder = FavorHome.open().worker();
            for (WorkerStatus told = first; FolderLock.isHeld(folder); Thread.sleep(POLL_MILLIS)) {
                Optional<String> answer;
                try {
                    answer = ControlSocket.ask(folder, ControlSocket.Request.STATUS);
                } catch (FavorException itIsExiting) {
                    continue;
                }
                WorkerStatus now = answer.isPresent() ? Json.read(answer.get(), WorkerStatus.class) : told;
                if (!now.summary().equals(told.summary()) && now.tasks() + now.uncollected() > 0) {
                    Terminal.say(now.summary());
                }
                told = now;
            }
            return 0;
        }
    }

    @Command(
            name = "probe",
            description = "Start every probe now, also those whose mode is OnDemand. `status` shows what they find.",
            footerHeading = EXAMPLE,
            footer = "  favor worker probe")
    static final class Reprobe implements Callable<Integer> {
        @Override
        public Integer call() throws IOException {
            return tell(ControlSocket.Request.PROBE);
        }
    }

    private static int tell(ControlSocket.Request request) throws IOException {
        Optional<WorkerStatus> status = ask(request);
        status.ifPresent(after -> Terminal.say(after.summary()));
        return status.isPresent() ? 0 : 1;
    }

    /** Says why, if there is no answer. */
    private static Optional<WorkerStatus> ask(ControlSocket.Request request) throws IOException {
        Path folder = FavorHome.open().worker();
        Optional<String> answer = ControlSocket.ask(folder, request);
        if (answer.isEmpty()) {
            Terminal.error(
                    FolderLock.isHeld(folder)
                            ? "the worker runs no task yet: it is starting, or waits for its peer to enrol it. Its log says which."
                            : "no worker is running from " + folder
                                    + ". Run this as the worker's user, with its FAVOR_HOME.");
            return Optional.empty();
        }
        return Optional.of(Json.read(answer.get(), WorkerStatus.class));
    }
}
