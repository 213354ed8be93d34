package org.favorgrid.base.windows;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.platform.win32.BaseTSD;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Job Object: a group of processes that none of them can leave, and that holds all their descendants. Only this process has its handle,
 * so Windows kills them all when this process ends, however it ends. It is safe for many threads, and is empty once it has been closed.
 */
public final class JobObject implements AutoCloseable {
    /** A limit at which Windows has refused a process something. */
    public enum Limit {
        MEMORY,
        PROCESSES
    }

    /** JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with its inner structures written out. */
    @Structure.FieldOrder({
        "timeLimits",
        "flags",
        "workingSetLimits",
        "processes",
        "affinity",
        "priorityClass",
        "schedulingClass",
        "ioCounters",
        "processMemory",
        "jobMemory",
        "peaks"
    })
    public static final class Limits extends Structure {
        public long[] timeLimits = new long[2];
        public int flags;
        public long[] workingSetLimits = new long[2];
        public int processes;
        public long affinity;
        public int priorityClass;
        public int schedulingClass;
        public long[] ioCounters = new long[6];
        public long processMemory;
        public long jobMemory;
        public long[] peaks = new long[2];
    }

    // JOBOBJECTINFOCLASS
    private static final int ACCOUNTING = 1;
    private static final int PROCESS_IDS = 3;
    private static final int COMPLETION_PORT = 7;
    private static final int EXTENDED_LIMITS = 9;
    private static final int CPU_RATE = 15;

    // JOB_OBJECT_LIMIT_*
    private static final int LIMIT_PROCESSES = 0x8;
    private static final int LIMIT_PRIORITY = 0x20;
    private static final int LIMIT_MEMORY = 0x200;
    private static final int NO_CRASH_DIALOG = 0x400;
    private static final int KILL_ON_CLOSE = 0x2000;

    /** JOB_OBJECT_MSG_ACTIVE_PROCESS_LIMIT and JOB_OBJECT_MSG_JOB_MEMORY_LIMIT. */
    private static final Map<Integer, Limit> MESSAGES = Map.of(3, Limit.PROCESSES, 10, Limit.MEMORY);

    /** JOB_OBJECT_CPU_RATE_CONTROL_ENABLE and _HARD_CAP. The rate is in ten-thousandths of the whole machine. */
    private static final int HARD_CPU_CAP = 0x1 | 0x4;

    private static final int WHOLE_MACHINE = 10_000;
    private static final int ACCOUNTING_BYTES = 48;

    /** PROCESS_MEMORY_COUNTERS is nine words of eight bytes, of which this one is the committed memory. */
    private static final int COMMITTED = 7;

    private static final int COUNTER_WORDS = 9;
    private static final int MAX_ROUNDS = 50;

    final HANDLE handle;
    private final HANDLE port;

    /** The open handle of a suspended process keeps its number from being given to another. */
    private final Map<Integer, HANDLE> suspended = new HashMap<>();

    private Optional<Limit> met = Optional.empty();
    private boolean closed;

    private JobObject(HANDLE handle, HANDLE port) {
        this.handle = handle;
        this.port = port;
    }

    /**
     * Makes a group whose processes have idle priority. Zero means no limit.
     *
     * @param memoryBytes what all of them together may commit
     */
    public static JobObject create(long memoryBytes, int processes, int cpus) throws IOException {
        HANDLE port = Win32.checked(
                Kernel32.INSTANCE.CreateIoCompletionPort(WinBase.INVALID_HANDLE_VALUE, null, null, 0),
                "cannot watch a Job Object");
        JobObject job;
        try {
            job = new JobObject(
                    Win32.checked(Win32.KERNEL.CreateJobObject(null, null), "cannot make a Job Object"), port);
        } catch (IOException e) {
            Win32.close(port);
            throw e;
        }
        try {
            job.limit(memoryBytes, processes, cpus);
            return job;
        } catch (IOException e) {
            job.close();
            throw e;
        }
    }

    private void limit(long memoryBytes, int processes, int cpus) throws IOException {
        var limits = new Limits();
        int needed = KILL_ON_CLOSE
                | NO_CRASH_DIALOG
                | (memoryBytes > 0 ? LIMIT_MEMORY : 0)
                | (processes > 0 ? LIMIT_PROCESSES : 0);
        limits.jobMemory = memoryBytes;
        limits.processes = processes;
        limits.priorityClass = Kernel32.IDLE_PRIORITY_CLASS.intValue();
        // Microsoft says that fixing the priority takes a privilege. Without it, processes still start at idle priority
        // and pass that on.
        Win32.check(set(limits, needed | LIMIT_PRIORITY) || set(limits, needed), "cannot limit a Job Object");
        try (var pair = new Memory(2L * Long.BYTES)) {
            pair.setPointer(0, Pointer.NULL);
            pair.setPointer(Long.BYTES, port.getPointer());
            Win32.check(
                    Win32.KERNEL.SetInformationJobObject(handle, COMPLETION_PORT, pair, (int) pair.size()),
                    "cannot watch a Job Object");
            int cores = Runtime.getRuntime().availableProcessors();
            if (cpus > 0 && cpus < cores) {
                pair.write(0, new int[] {HARD_CPU_CAP, ((WHOLE_MACHINE * cpus) + cores - 1) / cores}, 0, 2);
                // It is refused where Remote Desktop shares out the processors, which leaves only the low priority.
                Win32.KERNEL.SetInformationJobObject(handle, CPU_RATE, pair, 2 * Integer.BYTES);
            }
        }
    }

    private boolean set(Limits limits, int flags) {
        limits.flags = flags;
        limits.write();
        return Win32.KERNEL.SetInformationJobObject(handle, EXTENDED_LIMITS, limits.getPointer(), limits.size());
    }

    /** Returns the numbers of its processes. */
    public synchronized List<Integer> members() throws IOException {
        List<Integer> members = new ArrayList<>();
        for (int room = 64; !closed; room *= 4) {
            // Two counts come first, of which the second says how many numbers follow.
            try (var list = new Memory((1L + room) * Long.BYTES)) {
                boolean listed =
                        Win32.KERNEL.QueryInformationJobObject(handle, PROCESS_IDS, list, (int) list.size(), null);
                Win32.check(
                        listed || Native.getLastError() == WinError.ERROR_MORE_DATA, "cannot list a task's processes");
                // A full list may have been cut short, even if the call succeeded.
                if (listed && list.getInt(Integer.BYTES) < room) {
                    for (int i = 1; i <= list.getInt(Integer.BYTES); i++) {
                        members.add(list.getInt((long) i * Long.BYTES));
                    }
                    break;
                }
            }
        }
        return members;
    }

    /** Returns the memory that its processes have committed. */
    public synchronized long committedBytes() throws IOException {
        long bytes = 0;
        for (int member : members()) {
            Optional<HANDLE> process = open(member, WinNT.PROCESS_VM_READ);
            var counters = new long[COUNTER_WORDS];
            if (process.isPresent()
                    && Win32.KERNEL.K32GetProcessMemoryInfo(process.get(), counters, COUNTER_WORDS * Long.BYTES)) {
                bytes += counters[COMMITTED];
            }
            process.ifPresent(Win32::close);
        }
        return bytes;
    }

    /** Returns their processor time, including that of processes which have ended. */
    public synchronized long cpuMillis() {
        try (var totals = new Memory(ACCOUNTING_BYTES)) {
            return !closed && Win32.KERNEL.QueryInformationJobObject(handle, ACCOUNTING, totals, ACCOUNTING_BYTES, null)
                    ? (totals.getLong(0) + totals.getLong(Long.BYTES)) / Win32.TICKS_PER_MILLI
                    : 0;
        }
    }

    /** Returns the first limit that one of its processes has met, if any ever has. */
    public synchronized Optional<Limit> limitMet() {
        var message = new IntByReference();
        while (!closed
                && met.isEmpty()
                && Kernel32.INSTANCE.GetQueuedCompletionStatus(
                        port, message, new BaseTSD.ULONG_PTRByReference(), new PointerByReference(), 0)) {
            met = Optional.ofNullable(MESSAGES.get(message.getValue()));
        }
        return met;
    }

    /** Suspends every process that is not suspended yet, in rounds, until a round finds no new one. */
    public synchronized void suspend() throws IOException {
        for (int round = 0; round < MAX_ROUNDS; round++) {
            boolean foundNew = false;
            for (int member : members()) {
                Optional<HANDLE> process =
                        suspended.containsKey(member) ? Optional.empty() : open(member, WinNT.PROCESS_SUSPEND_RESUME);
                if (process.isPresent() && Win32.NATIVE.NtSuspendProcess(process.get()) == 0) {
                    suspended.put(member, process.get());
                    foundNew = true;
                } else {
                    process.ifPresent(Win32::close);
                }
            }
            if (!foundNew) {
                return;
            }
        }
        throw new IOException("its processes start faster than they can be stopped");
    }

    public synchronized void resume() {
        for (HANDLE process : suspended.values()) {
            Win32.NATIVE.NtResumeProcess(process);
            Win32.close(process);
        }
        suspended.clear();
    }

    public synchronized boolean isSuspended() {
        return !suspended.isEmpty();
    }

    /** Ends all its processes. They may take a moment to go. */
    public synchronized void kill() {
        if (!closed) {
            Win32.KERNEL.TerminateJobObject(handle, 1);
            resume();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            kill();
            closed = true;
            Win32.close(handle);
            Win32.close(port);
        }
    }

    /** Empty if the process has ended, even if its number is already another's. */
    private Optional<HANDLE> open(int member, int access) {
        HANDLE process = Kernel32.INSTANCE.OpenProcess(access | WinNT.PROCESS_QUERY_INFORMATION, false, member);
        if (process == null) {
            return Optional.empty();
        }
        var isMember = new int[1];
        if (Win32.KERNEL.IsProcessInJob(process, handle, isMember) && isMember[0] != 0) {
            return Optional.of(process);
        }
        Win32.close(process);
        return Optional.empty();
    }
}
