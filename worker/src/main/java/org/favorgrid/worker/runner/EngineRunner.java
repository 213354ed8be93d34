package org.favorgrid.worker.runner;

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

/**
 * Runs tasks on a warm engine: a program that starts once, and reads each task as a line. A task ends when the engine
 * is seen to wait for the next line. Its output does not mark the end, so nothing that it prints can shift the answers
 * that follow.
 */
final class EngineRunner implements TaskRunner {
    private static final StartUp START_UP = new StartUp(
            120_000, "the engine did not start: it had not begun a blocking read of its standard input after ");

    /** How long the engine's other processes get to come to rest, as they would after an ordinary task. */
    private static final long GRACE_MILLIS = 2000;

    private static final long MIN_PAUSE_NANOS = 100_000;
    private static final long MAX_PAUSE_NANOS = 20_000_000;

    /** This much output between two polls means that a full pipe may be holding the engine up. */
    private static final int BUSY_PIPE_BYTES = 16 * 1024;

    private static final Pattern ENDED = Pattern.compile("ended ([0-9]{1,3}) (.*)", Pattern.DOTALL);
    private static final String NO_ANSWER =
            "the engine asked for the next line without an answer; read one line at a time, and print and flush a whole line for each";
    private static final String EVENT_LOOP =
            "the engine reads through an event loop, so the end of a task cannot be told; use a blocking read of /dev/stdin";

    private static final String OUTLIVED =
            "a process outlived its task, so the engine was restarted; wait for it, or start it before reading the first line";

    private final String script;

    /** The name in /proc of the pipe that feeds the engine. */
    private String pipe = "";

    private boolean warm;

    /** The process that reads the pipe. */
    private long reader;

    /** The processes that the engine had when it first asked for a line. */
    private Set<Long> own = Set.of();

    EngineRunner(String script) {
        this.script = script;
    }

    @Override
    public boolean keepsProcesses() {
        return true;
    }

    @Override
    public Optional<StartUp> nextStartUp() {
        return warm ? Optional.empty() : Optional.of(START_UP);
    }

    @Override
    public void checkCanResume() {
        throw new IllegalArgumentException("an engine's task has no checkpoint");
    }

    @Override
    public Optional<TaskExit> run(BashLauncher launcher, Task task) throws IOException {
        if (!warm) {
            Optional<TaskExit> failure = start(launcher, task);
            if (!warm) {
                launcher.close();
                return failure;
            }
        }
        var answer = new EngineAnswer(task.stdout());
        String line = launcher.relocate(task.attempt().script());
        Optional<String> report = await(launcher, task, launcher.request("line", line, answer, task.stderr()), answer);
        if (report.isEmpty()) {
            return Optional.empty();
        }
        TaskExit exit = exitOf(launcher, report.get(), answer);
        if (!report.get().isEmpty() || !answer.isWhole() || exit.leftover() != TaskExit.Leftover.NONE) {
            launcher.close();
        }
        return Optional.of(exit);
    }

    /**
     * Starts the engine, whose output so far belongs to no answer. Returns why it failed to start, unless it was
     * killed.
     */
    private Optional<TaskExit> start(BashLauncher launcher, Task task) throws IOException {
        Optional<String> named = launcher.request("engine", launcher.relocate(script), task.stderr(), task.stderr());
        pipe = named.orElse("");
        Optional<String> report = await(launcher, task, named.map(any -> ""), task.stderr());
        if (report.equals(Optional.of(""))) {
            own = launcher.tree().living().stream().map(ProcessTree.Member::pid).collect(Collectors.toSet());
            launcher.workspace().engineStarted();
            warm = true;
            task.startUpEnded();
            return Optional.empty();
        }
        return report.map(text -> failure(text, "the engine did not start: ", "it ended without reading a line"));
    }

    /**
     * Waits until the engine asks for a line, and then suspends its processes and returns an empty text. If something
     * goes wrong it returns a report of that, and if the launcher was killed it returns no value.
     */
    private Optional<String> await(BashLauncher launcher, Task task, Optional<String> first, OutputStream out)
            throws IOException {
        ProcessTree tree = launcher.tree();
        long began = System.nanoTime();
        PipeReadState.Way way = PipeReadState.Way.NONE;
        long since = 0;
        long pause = MIN_PAUSE_NANOS;
        Optional<String> report = first;
        while (report.equals(Optional.of(""))) {
            LockSupport.parkNanos(pause);
            long looked = System.nanoTime();
            PipeReadState readState = tree.readState(pipe);
            since = readState.way() == way ? since : task.millis();
            way = readState.way();
            boolean graceOver = task.millis() - since >= GRACE_MILLIS;
            if (way == PipeReadState.Way.READS) {
                reader = readState.pid();
                if (graceOver || tree.living().stream().allMatch(this::isAtRest)) {
                    return launcher.request("rest", "", out, task.stderr());
                }
            } else if (way == PipeReadState.Way.WATCHES && graceOver && !warm) {
                return Optional.of(EVENT_LOOP);
            } else if (way == PipeReadState.Way.HIDDEN && graceOver) {
                throw new IOException("engines need /proc/PID/syscall, which this system does not let the worker read");
            }
            long cost = System.nanoTime() - looked;
            long printed = task.printedBytes();
            report = launcher.request("look", "", out, task.stderr());
            pause = task.printedBytes() - printed >= BUSY_PIPE_BYTES
                    ? 0
                    : Math.min((looked - began) / 8 + MIN_PAUSE_NANOS, Math.max(MAX_PAUSE_NANOS, 50 * cost));
        }
        return report;
    }

    /** A process that is awake may still be passing the answer on, as {@code tee} would. */
    private boolean isAtRest(ProcessTree.Member member) {
        return member.asleep() && !isLeftOver(member);
    }

    /**
     * Says whether a task started this process, which could then write into the next task's folder. Processes that the
     * engine's own subprocesses start do not count.
     */
    private boolean isLeftOver(ProcessTree.Member member) {
        return warm && !own.contains(member.pid()) && (member.parent() == reader || member.orphan());
    }

    private TaskExit exitOf(BashLauncher launcher, String report, EngineAnswer answer) {
        if (!report.isEmpty()
                && !(report.equals("ended 0 ") && answer.isWhole())
                && answer.error().isEmpty()) {
            return failure(report, "the engine ended: ", "exit 0, without an answer");
        }
        ProcessTree tree = launcher.tree();
        String work = launcher.work();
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
        boolean outlived = tree.living().stream().anyMatch(this::isLeftOver);
        TaskExit.Leftover leftover = outlived ? TaskExit.Leftover.STOPPED : TaskExit.Leftover.NONE;
        return new TaskExit(
                fault.isEmpty() ? 0 : 1,
                open.isPresent() ? TaskExit.Leftover.WRITING : leftover,
                fault,
                outlived ? OUTLIVED : "");
    }

    private static TaskExit failure(String report, String opening, String ifStatusZero) {
        Matcher ended = ENDED.matcher(report);
        if (!ended.matches()) {
            return new TaskExit(-1, TaskExit.Leftover.NONE, report, "");
        }
        int status = Integer.parseInt(ended.group(1));
        String cause = ended.group(2);
        if (cause.isEmpty()) {
            cause = status == 0 ? ifStatusZero : TaskExit.describe(status);
        }
        return new TaskExit(status, TaskExit.Leftover.NONE, opening + cause, "");
    }
}
