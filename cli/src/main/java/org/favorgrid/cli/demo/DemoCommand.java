package org.favorgrid.cli.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.worker.sandbox.Sandbox;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor demo}. */
@Command(
        name = "demo",
        description =
                "Start three labs on this machine, one of them a free rider, and watch them trade real work. Ctrl-C stops it and cleans up.",
        footerHeading = "%nExample:%n",
        footer = "  favor demo --rounds 2")
public final class DemoCommand implements Callable<Integer> {
    private static final int SLOTS = 2;
    private static final int TASKS_A_ROUND = 40;
    private static final String ROW = "%-18s  %-18s  %-18s  %s";

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Stop after this many jobs. Default: go on until Ctrl-C.")
    int rounds = Integer.MAX_VALUE;

    private final CountDownLatch stopped = new CountDownLatch(1);

    @Override
    public Integer call() throws IOException, InterruptedException {
        ShutdownHook.onSignal(stopped::countDown);
        // The sandbox is checked here, since a worker in the background could not tell the user of a problem.
        Sandbox.sealed(Path.of("/tmp"), List.of(), false);
        try (var grid = new DemoGrid()) {
            Terminal.say(
                    "Starting three labs on loopback. Alpha and beta have two slots each; gamma has none, and always wants more.");
            setUp(grid);
            for (int round = 0; round < rounds && isRunning(); round++) {
                play(grid, round % 2 == 0 ? "alpha" : "beta", round % 2 == 0 ? "beta" : "alpha", round);
            }
            Terminal.say("Cleaning up.");
        }
        return 0;
    }

    private void setUp(DemoGrid grid) throws IOException {
        for (String lab : List.of("alpha", "beta", "gamma")) {
            if (isRunning()) {
                grid.addLab(lab, lab.equals("alpha") ? Optional.empty() : Optional.of("alpha"));
                Terminal.say("The pages of lab " + lab + ": " + grid.pages(lab) + "/");
            }
            if (isRunning() && !lab.equals("gamma")) {
                grid.addWorker(lab, SLOTS);
            }
        }
        if (isRunning()) {
            grid.accept("gamma", "beta");
            grid.submit("gamma", 20_000);
            Terminal.say("To look closer: FAVOR_HOME=" + grid.home("alpha") + " favor peer status");
            Terminal.say("To sign in to its pages: FAVOR_HOME=" + grid.home("alpha") + " favor peer login");
        }
    }

    private void play(DemoGrid grid, String busy, String lender, int round) throws IOException, InterruptedException {
        heading("Nobody else needs the slots, so gamma gets them.");
        for (int second = 0; second < 4 && show(grid); second++) {
            // Each look takes a second.
        }
        if (!isRunning()) {
            return;
        }
        heading(busy + " has a job, and takes its own slots back. "
                + (round == 0
                        ? "Beta owes nobody yet, so it splits its slots between alpha and gamma."
                        : "Lab " + lender + " has had favors from it, so it serves " + busy + " before gamma."));
        Process job = grid.submit(busy, TASKS_A_ROUND);
        while (job.isAlive() && show(grid)) {
            // Until the job ends.
        }
        if (!job.isAlive() && job.exitValue() != 0) {
            throw grid.failure(busy);
        }
    }

    private static void heading(String story) {
        System.out.println("\n" + Character.toUpperCase(story.charAt(0)) + story.substring(1));
        System.out.println(ROW.formatted("ALPHA'S SLOTS", "BETA'S SLOTS", "ALPHA OWES BETA", "BETA OWES ALPHA"));
    }

    /** Returns false once the demo is stopped. */
    private boolean show(DemoGrid grid) throws IOException, InterruptedException {
        if (stopped.await(1, TimeUnit.SECONDS)) {
            return false;
        }
        LabStatus alpha = grid.status("alpha");
        LabStatus beta = grid.status("beta");
        System.out.println(ROW.formatted(slots(alpha), slots(beta), owed(alpha, "beta"), owed(beta, "alpha")));
        return true;
    }

    private static String slots(LabStatus lab) {
        List<String> users = new ArrayList<>();
        lab.labs().forEach(other -> users.addAll(Collections.nCopies(other.slotsLent(), other.name())));
        int busy = lab.workers().stream().mapToInt(LabStatus.Worker::slotsBusy).sum();
        users.addAll(0, Collections.nCopies(Math.max(0, busy - users.size()), "own"));
        users.addAll(Collections.nCopies(Math.max(0, SLOTS - users.size()), "idle"));
        return users.stream().map(user -> "[%-5s]".formatted(user)).collect(Collectors.joining(" "));
    }

    private static String owed(LabStatus lab, String to) {
        return String.format(
                Locale.ROOT,
                "%5.1f core-s",
                lab.labs().stream()
                        .filter(other -> other.name().equals(to))
                        .mapToDouble(LabStatus.Lab::balance)
                        .sum());
    }

    private boolean isRunning() {
        return stopped.getCount() > 0;
    }
}
