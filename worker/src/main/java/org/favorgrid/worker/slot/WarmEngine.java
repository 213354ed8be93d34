package org.favorgrid.worker.slot;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.worker.process.PipeReadState;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.workspace.Workspace;

/**
 * A program that a slot starts once, and gives each task as a line. A task ends when the engine is seen to wait for the next
 * line, and not at a line of output, so nothing that it prints can shift the answers that follow.
 */
final class WarmEngine {
    /** To start in, unless tasks have longer. */
    static final long START_MILLIS = 120_000;

    /** For the other processes to come to rest, as after an ordinary task's line. */
    private static final long GRACE_MILLIS = 2000;

    private static final long SHORTEST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    /** So much output between two looks means that a full pipe may be holding the engine up. */
    private static final int BRISK_BYTES = 16 * 1024;

    private static final Pattern ENDED = Pattern.compile("ended ([0-9]{1,3}) (.*)", Pattern.DOTALL);
    private static final String NO_ANSWER =
            "the engine asked for the next line without an answer; read one line at a time, and print and flush a whole line for each";
    private static final String EVENT_LOOP =
            "the engine reads through an event loop, so the end of a task cannot be told; use a blocking read of /dev/stdin";

    private final String script;
    private final BashLauncher launcher;
    private final Workspace workspace;
    private final String work;

    private String pipe = "";
    private boolean warm;
    private long reader;

    /** Its processes as it first asked for a line. */
    private Set<Long> own = Set.of();

    /** The last argument is the job folder, as the engine names it. */
    WarmEngine(String script, BashLauncher launcher, Workspace workspace, String work) {
        this.script = script;
        this.launcher = launcher;
        this.workspace = workspace;
        this.work = work;
    }

    boolean isWarm() {
        return warm;
    }

    /** As {@link BashLauncher#run}. It closes the launcher if the engine is not fit for another task. */
    Optional<BashLauncher.Exit> run(AttemptProcess run) throws IOException {
        if (!warm) {
            Optional<BashLauncher.Exit> failure = start(run);
            if (!warm) {
                launcher.close();
                return failure;
            }
        }
        var answer = new EngineAnswer(run.out);
        Optional<String> said =
                await(run, launcher.tell("line", run.assignment.attempt().script(), answer, run.err), answer);
        if (said.isEmpty()) {
            return Optional.empty();
        }
        BashLauncher.Exit exit = judge(said.get(), answer);
        if (!said.get().isEmpty() || !answer.isWhole() || exit.leftover() != BashLauncher.Leftover.NONE) {
            launcher.close();
        }
        return Optional.of(exit);
    }

    /** What it prints before it asks for a line is part of no answer. Returns why it is not warm, if it was not killed. */
    private Optional<BashLauncher.Exit> start(AttemptProcess run) throws IOException {
        Optional<String> named = launcher.startEngine(script, run.err);
        pipe = named.orElse("");
        Optional<String> said = await(run, named.map(any -> ""), run.err);
        if (said.equals(Optional.of(""))) {
            own = launcher.tree().living().stream().map(ProcessTree.Member::pid).collect(Collectors.toSet());
            workspace.engineStarted();
            warm = true;
            run.engineStarted();
            return Optional.empty();
        }
        return said.map(report -> failure(report, "the engine did not start: ", "it ended without reading a line"));
    }

    /**
     * Waits until the engine asks for a line, and then stops its processes. Returns an empty text for that, or what went wrong;
     * nothing if it was killed.
     */
    private Optional<String> await(AttemptProcess run, Optional<String> first, OutputStream out) throws IOException {
        ProcessTree tree = launcher.tree();
        long began = System.nanoTime();
        PipeReadState.Way way = PipeReadState.Way.NONE;
        long since = 0;
        long pause = SHORTEST_PAUSE_NANOS;
        Optional<String> said = first;
        while (said.equals(Optional.of(""))) {
            LockSupport.parkNanos(pause);
            long looked = System.nanoTime();
            PipeReadState listener = tree.listener(pipe);
            since = listener.way() == way ? since : run.millis();
            way = listener.way();
            boolean lasts = run.millis() - since >= GRACE_MILLIS;
            if (way == PipeReadState.Way.READS) {
                reader = listener.pid();
                if (lasts || tree.living().stream().allMatch(this::isAtRest)) {
                    return launcher.tell("rest", "", out, run.err);
                }
            } else if (way == PipeReadState.Way.WATCHES && lasts && !warm) {
                return Optional.of(EVENT_LOOP);
            } else if (way == PipeReadState.Way.HIDDEN && lasts) {
                throw new IOException("engines need /proc/PID/syscall, which this system does not let the worker read");
            }
            long cost = System.nanoTime() - looked;
            long printed = run.out.taken() + run.err.taken();
            said = launcher.tell("look", "", out, run.err);
            pause = run.out.taken() + run.err.taken() - printed >= BRISK_BYTES
                    ? 0
                    : Math.min((looked - began) / 8 + SHORTEST_PAUSE_NANOS, Math.max(LONGEST_PAUSE_NANOS, 50 * cost));
        }
        return said;
    }

    /** One that is awake may still be passing the answer on, as {@code tee} would. */
    private boolean isAtRest(ProcessTree.Member member) {
        return member.asleep() && !isLeftOver(member);
    }

    /** What a task has started could write into the next one's folder. What the engine's own helpers start is their affair. */
    private boolean isLeftOver(ProcessTree.Member member) {
        return warm && !own.contains(member.pid()) && (member.parent() == reader || member.orphan());
    }

    private BashLauncher.Exit judge(String report, EngineAnswer answer) {
        if (!report.isEmpty()
                && !(report.equals("ended 0 ") && answer.isWhole())
                && answer.error().isEmpty()) {
            return failure(report, "the engine ended: ", "exit 0, without an answer");
        }
        ProcessTree tree = launcher.tree();
        Optional<String> open = tree.filesOpenForWriting().stream()
                .filter(file -> file.startsWith(work + "/") && !file.endsWith(" (deleted)"))
                .findFirst();
        String fault = answer.error();
        if (fault.isEmpty() && !answer.isWhole()) {
            fault = NO_ANSWER;
        } else if (fault.isEmpty() && open.isPresent()) {
            fault = "the engine still had " + Texts.brief(open.get().substring(work.length() + 1), 100)
                    + " open for writing; close files before answering, and log to standard error";
        }
        BashLauncher.Leftover leftover = tree.living().stream().anyMatch(this::isLeftOver)
                ? BashLauncher.Leftover.OF_ENGINE
                : BashLauncher.Leftover.NONE;
        return new BashLauncher.Exit(
                fault.isEmpty() ? 0 : 1, open.isPresent() ? BashLauncher.Leftover.WRITING : leftover, fault);
    }

    private static BashLauncher.Exit failure(String report, String opening, String ifCalm) {
        Matcher ended = ENDED.matcher(report);
        if (!ended.matches()) {
            return new BashLauncher.Exit(-1, BashLauncher.Leftover.NONE, report);
        }
        int status = Integer.parseInt(ended.group(1));
        String cause = ExitClassifier.of(new BashLauncher.Exit(status, BashLauncher.Leftover.NONE, ended.group(2)), 0)
                .cause();
        return new BashLauncher.Exit(status, BashLauncher.Leftover.NONE, opening + (cause.isEmpty() ? ifCalm : cause));
    }
}
