package org.favorgrid.worker.process;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A tree of Linux processes, found through /proc. */
final class LinuxProcessTree implements ProcessTree {
    static final boolean WORKS = new File("/proc/self/stat").exists();

    private static final long SELF = ProcessHandle.current().pid();
    private static final boolean LISTS_CHILDREN = new File("/proc/self/task/" + SELF + "/children").exists();

    /** USER_HZ, which is part of the kernel's interface. */
    private static final int MILLIS_PER_TICK = 10;

    /** A tree that grows faster than it is read must not keep the reader for ever. */
    private static final int MAX_PROCESSES = 100_000;

    private static final int MAX_ROUNDS = 50;

    private final long launcher;
    private final boolean adoptsOrphans;

    LinuxProcessTree(long launcher, boolean adoptsOrphans) {
        this.launcher = launcher;
        this.adoptsOrphans = adoptsOrphans;
    }

    @Override
    public Usage usage(long sharedFileBytes) {
        List<LinuxProcess> members = members();
        List<LinuxProcess.Memory> memory =
                new ArrayList<>(members.stream().map(LinuxProcess::resident).toList());
        LongSummaryStatistics sizes =
                memory.stream().mapToLong(each -> each.own() + each.shared()).summaryStatistics();
        // Where one process has nearly all of it, next to nothing can have been counted twice.
        if (members.size() > 1 && sizes.getSum() - sizes.getMax() > sizes.getSum() / 64) {
            for (int i = 0; i < members.size(); i++) {
                LinuxProcess member = members.get(i);
                memory.set(i, member.proportional().orElseGet(member::resident));
            }
        }
        return new Usage(
                memory.stream().mapToLong(LinuxProcess.Memory::own).sum()
                        + Math.max(
                                sharedFileBytes,
                                memory.stream()
                                        .mapToLong(LinuxProcess.Memory::shared)
                                        .sum()),
                members.stream().mapToInt(LinuxProcess::threads).sum());
    }

    @Override
    public long cpuMillis() {
        // Parents before children, so that one which is waited for meanwhile is not counted twice.
        long ticks = LinuxProcess.of(launcher).map(LinuxProcess::cpuTicks).orElse(0L);
        return MILLIS_PER_TICK
                * (ticks + members().stream().mapToLong(LinuxProcess::cpuTicks).sum());
    }

    @Override
    public void suspend() throws IOException {
        // A process with a signal pending cannot fork, so rounds soon find no new one. One round can miss a process
        // that changes parents.
        Set<Long> told = new HashSet<>();
        for (int round = 0, quiet = 0; round < MAX_ROUNDS; round++) {
            List<LinuxProcess> running = members().stream()
                    .filter(member -> !member.isStopped() && !told.contains(member.pid()))
                    .toList();
            quiet = running.stream().allMatch(LinuxProcess::hasEnded) ? quiet + 1 : 0;
            if (quiet == 2) {
                return;
            }
            if (quiet == 0) {
                // A group is stopped all at once, which catches processes too short-lived to be caught by number. The
                // launcher may be in one.
                Stream<Long> groups = running.stream()
                        .map(LinuxProcess::group)
                        .filter(group -> group > 1)
                        .distinct()
                        .map(group -> -group);
                signal(
                        "kill -s STOP -- \"$@\"; kill -s CONT " + launcher,
                        Stream.concat(groups, running.stream().map(LinuxProcess::pid)));
                running.forEach(member -> told.add(member.pid()));
            }
        }
        throw new IOException("its processes start faster than they can be stopped");
    }

    @Override
    public void resume() throws IOException {
        signal("kill -s CONT \"$@\"", alive().stream().map(LinuxProcess::pid));
    }

    @Override
    public Optional<Termination> terminate() throws IOException {
        suspend();
        List<LinuxProcess> members = alive();
        Set<String> cutShort = new HashSet<>();
        Set<String> lookedAfter = new HashSet<>();
        members.forEach(
                member -> (member.survivesSigterm() ? lookedAfter : cutShort).addAll(member.filesOpenForWriting()));
        // The `sleep` of a script that saves has only inherited the script's files.
        cutShort.removeAll(lookedAfter);
        if (members.isEmpty()) {
            return Optional.empty();
        }
        signal("kill -s TERM \"$@\"; kill -s CONT \"$@\"", members.stream().map(LinuxProcess::pid));
        return Optional.of(new Termination(cutShort));
    }

    @Override
    public List<Member> living() {
        List<LinuxProcess> alive = alive();
        Set<Long> pids = alive.stream().map(LinuxProcess::pid).collect(Collectors.toSet());
        return alive.stream()
                .map(each -> new Member(each.pid(), each.parent(), !pids.contains(each.parent()), each.isAsleep()))
                .toList();
    }

    @Override
    public List<String> filesOpenForWriting() {
        return alive().stream()
                .flatMap(member -> member.filesOpenForWriting().stream())
                .toList();
    }

    @Override
    public PipeReadState readState(String pipe) {
        return PipeReadState.among(alive(), pipe);
    }

    private List<LinuxProcess> alive() {
        return members().stream().filter(member -> !member.hasEnded()).toList();
    }

    /** Parents come before their children. */
    private List<LinuxProcess> members() {
        if (adoptsOrphans && LISTS_CHILDREN) {
            return withDescendants(
                    LinuxProcess.of(launcher).map(LinuxProcess::children).orElse(List.of()), LinuxProcess::children);
        }
        List<LinuxProcess> all = LinuxProcess.all();
        Map<Long, List<LinuxProcess>> children = all.stream().collect(Collectors.groupingBy(LinuxProcess::parent));
        return withDescendants(
                all.stream()
                        .filter(each ->
                                each.pid() != launcher && (each.parent() == launcher || each.session() == launcher))
                        .toList(),
                parent -> children.getOrDefault(parent.pid(), List.of()));
    }

    private static List<LinuxProcess> withDescendants(
            List<LinuxProcess> first, Function<LinuxProcess, List<LinuxProcess>> children) {
        Map<Long, LinuxProcess> found = new LinkedHashMap<>();
        for (var next = new ArrayDeque<>(first); !next.isEmpty() && found.size() < MAX_PROCESSES; ) {
            LinuxProcess member = next.remove();
            if (found.putIfAbsent(member.pid(), member) == null) {
                next.addAll(children.apply(member));
            }
        }
        return List.copyOf(found.values());
    }

    /** Sends signals through a shell, since Java can send only SIGTERM and SIGKILL. */
    private static void signal(String script, Stream<Long> targets) throws IOException {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", script, "sh"));
        targets.forEach(target -> command.add(target.toString()));
        try {
            new ProcessBuilder(command)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start()
                    .waitFor();
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped");
        }
    }
}
