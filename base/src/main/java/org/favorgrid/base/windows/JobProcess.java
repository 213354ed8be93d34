package org.favorgrid.base.windows;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinDef;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import org.favorgrid.base.io.BulkInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A process that is in a {@link JobObject} from its first instruction, with idle priority and no window. A {@link ProcessBuilder} could
 * only add it afterwards, when it may have children already, and would quote its command line again.
 */
public final class JobProcess extends Process {
    /**
     * What to start.
     *
     * @param commandLine as CreateProcess takes it
     * @param input a file, or else the process reads nothing
     * @param output a file, or else a pipe. If the error's file is the same one, it is opened once.
     */
    public record Request(
            String commandLine,
            Path folder,
            Map<String, String> environment,
            Optional<Path> input,
            Optional<Path> output,
            Optional<Path> error) {}

    /** STARTUPINFOEX. */
    @Structure.FieldOrder("attributes")
    public static final class StartUp extends WinBase.STARTUPINFO {
        public @Nullable Pointer attributes;
    }

    /** The device that holds nothing and discards all. */
    public static final Path NOWHERE = Path.of("NUL");

    // PROC_THREAD_ATTRIBUTE_*
    private static final long HANDLE_LIST = 0x20002;
    private static final long JOB_LIST = 0x2000D;

    /** SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX and SEM_NOOPENFILEERRORBOX. */
    private static final int NO_ERROR_DIALOGS = 0x8003;

    private static final int PIPE_BYTES = 64 * 1024;
    private static final int WAIT_MILLIS = 1000;

    static {
        // Children inherit this. Otherwise one that lacks a DLL would wait for someone to close a dialog.
        Kernel32.INSTANCE.SetErrorMode(NO_ERROR_DIALOGS);
    }

    private final JobObject job;
    private final boolean ownsJob;
    private final InputStream output;
    private final InputStream error;

    // Guarded by this. The handle is closed once the status is known.
    private final HANDLE handle;
    private OptionalInt status = OptionalInt.empty();

    private JobProcess(JobObject job, boolean ownsJob, Request request) throws IOException {
        this.job = job;
        this.ownsJob = ownsJob;
        List<HANDLE> given = new ArrayList<>();
        List<Pipe> pipes = new ArrayList<>();
        try {
            var startUp = new StartUp();
            startUp.dwFlags = WinBase.STARTF_USESTDHANDLES;
            startUp.hStdInput = open(request.input().orElse(NOWHERE), false, given);
            output = connect(request.output(), given, pipes);
            startUp.hStdOutput = given.get(given.size() - 1);
            error = request.error().isPresent() && request.error().equals(request.output())
                    ? output
                    : connect(request.error(), given, pipes);
            startUp.hStdError = given.get(given.size() - 1);
            handle = create(request, startUp, given);
        } catch (IOException e) {
            pipes.forEach(Pipe::close);
            throw e;
        } finally {
            given.forEach(Win32::close);
        }
    }

    /** Starts a process in a group. The caller closes both of its streams, and waits for it. */
    public static JobProcess start(JobObject job, Request request) throws IOException {
        return new JobProcess(job, false, request);
    }

    /**
     * Starts a program in a group of its own, which {@link #destroy} must end. A word that is in double quotes already is passed as it is,
     * as cmd needs.
     */
    public static JobProcess startAlone(ProcessBuilder program) throws IOException {
        var request = new Request(
                program.command().stream().map(JobProcess::quoted).collect(Collectors.joining(" ")),
                Objects.requireNonNullElse(program.directory(), new File("")).toPath(),
                program.environment(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        JobObject job = JobObject.create(0, 0, 0);
        try {
            return new JobProcess(job, true, request);
        } catch (IOException e) {
            job.close();
            throw e;
        }
    }

    @Override
    public OutputStream getOutputStream() {
        return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
        return output;
    }

    @Override
    public InputStream getErrorStream() {
        return error;
    }

    @Override
    public int waitFor() throws InterruptedException {
        while (!hasEnded(WAIT_MILLIS)) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
        return exitValue();
    }

    @Override
    public int exitValue() {
        if (!hasEnded(0)) {
            throw new IllegalThreadStateException("it has not ended");
        }
        synchronized (this) {
            return status.orElseThrow();
        }
    }

    /** Ends every process of its group. */
    @Override
    public void destroy() {
        if (ownsJob) {
            job.close();
        } else {
            job.kill();
        }
        hasEnded(WAIT_MILLIS);
    }

    private synchronized boolean hasEnded(int millis) {
        if (status.isEmpty() && Kernel32.INSTANCE.WaitForSingleObject(handle, millis) == WinBase.WAIT_OBJECT_0) {
            var code = new IntByReference(-1);
            Kernel32.INSTANCE.GetExitCodeProcess(handle, code);
            status = OptionalInt.of(code.getValue());
            Win32.close(handle);
        }
        return status.isPresent();
    }

    /** The list of handles keeps the process from inheriting the pipes of others that start at the same time. */
    private HANDLE create(Request request, StartUp startUp, List<HANDLE> given) throws IOException {
        var bytes = new LongByReference();
        Win32.KERNEL.InitializeProcThreadAttributeList(null, 2, 0, bytes);
        char[] variables = WindowsEnvironment.block(request.environment()).toCharArray();
        try (var attributes = new Memory(bytes.getValue());
                Memory handles = array(given);
                Memory jobs = array(List.of(job.handle));
                var environment = new Memory((long) variables.length * Character.BYTES)) {
            environment.write(0, variables, 0, variables.length);
            Win32.check(
                    Win32.KERNEL.InitializeProcThreadAttributeList(attributes, 2, 0, bytes),
                    "cannot prepare a process");
            try {
                Win32.check(
                        Win32.KERNEL.UpdateProcThreadAttribute(
                                        attributes, 0, HANDLE_LIST, handles, handles.size(), null, null)
                                && Win32.KERNEL.UpdateProcThreadAttribute(
                                        attributes, 0, JOB_LIST, jobs, jobs.size(), null, null),
                        "cannot prepare a process");
                startUp.attributes = attributes;
                startUp.cb = new WinDef.DWORD(startUp.size());
                var started = new WinBase.PROCESS_INFORMATION();
                Win32.check(
                        Kernel32.INSTANCE.CreateProcessW(
                                null,
                                Native.toCharArray(request.commandLine()),
                                null,
                                null,
                                true,
                                new WinDef.DWORD(WinBase.EXTENDED_STARTUPINFO_PRESENT
                                        | WinBase.CREATE_UNICODE_ENVIRONMENT
                                        | WinBase.CREATE_NO_WINDOW
                                        | Kernel32.IDLE_PRIORITY_CLASS.intValue()),
                                environment,
                                request.folder().toAbsolutePath().toString(),
                                startUp,
                                started),
                        "cannot start the program");
                Win32.close(started.hThread);
                return started.hProcess;
            } finally {
                Win32.KERNEL.DeleteProcThreadAttributeList(attributes);
            }
        }
    }

    /** Adds the handle that the process will write to, and returns what can be read of that here. */
    private static InputStream connect(Optional<Path> file, List<HANDLE> given, List<Pipe> pipes) throws IOException {
        if (file.isPresent()) {
            open(file.get(), true, given);
            return InputStream.nullInputStream();
        }
        var reading = new WinNT.HANDLEByReference();
        var writing = new WinNT.HANDLEByReference();
        Win32.check(Kernel32.INSTANCE.CreatePipe(reading, writing, inheritable(), PIPE_BYTES), "cannot make a pipe");
        Kernel32.INSTANCE.SetHandleInformation(reading.getValue(), WinBase.HANDLE_FLAG_INHERIT, 0);
        given.add(writing.getValue());
        var pipe = new Pipe(reading.getValue());
        pipes.add(pipe);
        return new BufferedInputStream(pipe);
    }

    private static HANDLE open(Path file, boolean toWrite, List<HANDLE> given) throws IOException {
        boolean isDevice = file.equals(NOWHERE);
        HANDLE handle = Win32.checked(
                Kernel32.INSTANCE.CreateFile(
                        isDevice ? file.toString() : Win32.longPath(file),
                        toWrite ? WinNT.GENERIC_WRITE : WinNT.GENERIC_READ,
                        WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_WRITE,
                        inheritable(),
                        toWrite && !isDevice ? WinNT.CREATE_ALWAYS : WinNT.OPEN_EXISTING,
                        WinNT.FILE_ATTRIBUTE_NORMAL,
                        null),
                "cannot open " + file.getFileName());
        given.add(handle);
        return handle;
    }

    private static WinBase.SECURITY_ATTRIBUTES inheritable() {
        var security = new WinBase.SECURITY_ATTRIBUTES();
        security.bInheritHandle = true;
        return security;
    }

    private static Memory array(List<HANDLE> handles) {
        var array = new Memory((long) handles.size() * Long.BYTES);
        for (int i = 0; i < handles.size(); i++) {
            array.setPointer((long) i * Long.BYTES, handles.get(i).getPointer());
        }
        return array;
    }

    /** The words are the worker's own paths and options, so none has a quote inside it or ends with a backslash. */
    private static String quoted(String word) {
        return word.startsWith("\"") || (!word.isEmpty() && !word.contains(" ")) ? word : '"' + word + '"';
    }

    /** The reading end of a pipe. The thread that reads it closes it. */
    private static final class Pipe extends BulkInputStream {
        private final HANDLE handle;
        private boolean closed;

        Pipe(HANDLE handle) {
            this.handle = handle;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            var buffer = new byte[Math.min(length, PIPE_BYTES)];
            var count = new IntByReference();
            // A write of no bytes ends a read too.
            while (length > 0 && count.getValue() == 0) {
                if (!Kernel32.INSTANCE.ReadFile(handle, buffer, buffer.length, count, null)) {
                    Win32.check(Native.getLastError() == WinError.ERROR_BROKEN_PIPE, "cannot read a program's output");
                    return -1;
                }
            }
            System.arraycopy(buffer, 0, bytes, offset, count.getValue());
            return count.getValue();
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                Win32.close(handle);
            }
        }
    }
}
