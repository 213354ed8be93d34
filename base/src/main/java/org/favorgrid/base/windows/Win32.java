package org.favorgrid.base.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.Kernel32Util;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinBase.SECURITY_ATTRIBUTES;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.platform.win32.WinReg.HKEY;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import com.sun.jna.win32.StdCallLibrary;
import com.sun.jna.win32.W32APIOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The functions of Windows that jna-platform does not declare, and what all calls share. A {@code SIZE_T} is a {@code long} here. */
public final class Win32 {
    /** Functions of kernel32.dll. */
    public interface Kernel extends StdCallLibrary {
        @Nullable
        HANDLE CreateJobObject(@Nullable Pointer security, @Nullable String name);

        boolean SetInformationJobObject(HANDLE job, int kind, Pointer information, int bytes);

        boolean QueryInformationJobObject(
                HANDLE job, int kind, Pointer information, int bytes, @Nullable Pointer returned);

        boolean TerminateJobObject(HANDLE job, int exitCode);

        boolean IsProcessInJob(HANDLE process, HANDLE job, int[] result);

        boolean InitializeProcThreadAttributeList(@Nullable Pointer list, int count, int flags, LongByReference bytes);

        boolean UpdateProcThreadAttribute(
                Pointer list,
                int flags,
                long attribute,
                Pointer value,
                long bytes,
                @Nullable Pointer previous,
                @Nullable Pointer returned);

        void DeleteProcThreadAttributeList(Pointer list);

        boolean K32GetProcessMemoryInfo(HANDLE process, long[] counters, int bytes);

        boolean GetFileInformationByHandle(HANDLE file, int[] information);

        boolean GetSystemPowerStatus(byte[] status);

        HANDLE CreateMailslot(String name, int maxMessageBytes, int readTimeoutMillis, SECURITY_ATTRIBUTES security);

        boolean GetMailslotInfo(
                HANDLE mailslot,
                @Nullable Pointer maxBytes,
                @Nullable Pointer nextBytes,
                IntByReference messages,
                @Nullable Pointer timeout);
    }

    /** Functions of ntdll.dll. Microsoft documents neither. Both return zero on success, and suspensions are counted. */
    interface NativeLayer extends StdCallLibrary {
        int NtSuspendProcess(HANDLE process);

        int NtResumeProcess(HANDLE process);
    }

    /** Functions of advapi32.dll. */
    public interface Security extends StdCallLibrary {
        boolean ConvertStringSecurityDescriptorToSecurityDescriptor(
                String text, int revision, PointerByReference descriptor, @Nullable Pointer bytes);

        boolean ChangeServiceConfig2(HANDLE service, int kind, PointerByReference information);

        int RegDeleteTree(HKEY root, String key);
    }

    /** Functions of userenv.dll. */
    interface Profiles extends StdCallLibrary {
        boolean CreateEnvironmentBlock(PointerByReference block, HANDLE token, boolean inherit);

        boolean DestroyEnvironmentBlock(Pointer block);
    }

    public static final Kernel KERNEL = load("kernel32", Kernel.class);
    public static final Security SECURITY = load("advapi32", Security.class);
    static final NativeLayer NATIVE = load("ntdll", NativeLayer.class);
    static final Profiles PROFILES = load("userenv", Profiles.class);

    /** Windows counts time in steps of 100 ns. */
    public static final long TICKS_PER_MILLI = 10_000;

    private Win32() {}

    /** Throws Windows's own words for the last error, unless the call succeeded. */
    public static void check(boolean succeeded, String what) throws IOException {
        if (!succeeded) {
            throw new IOException(what + ": " + words(Native.getLastError()));
        }
    }

    /** Returns the handle that a call gave, if it gave one. */
    public static HANDLE checked(@Nullable HANDLE handle, String what) throws IOException {
        if (handle == null || !isValid(handle)) {
            throw new IOException(what + ": " + words(Native.getLastError()));
        }
        return handle;
    }

    public static boolean isValid(HANDLE handle) {
        return !WinBase.INVALID_HANDLE_VALUE.equals(handle);
    }

    public static void close(HANDLE handle) {
        Kernel32.INSTANCE.CloseHandle(handle);
    }

    /** Returns the folder that holds Windows's own programs. */
    public static Path systemFolder() {
        return Path.of(Objects.requireNonNullElse(System.getenv("SystemRoot"), "C:\\Windows"), "System32");
    }

    /** Returns a path in the form that may be longer than 260 characters. */
    static String longPath(Path path) {
        String plain = path.toAbsolutePath().normalize().toString();
        return plain.startsWith("\\\\") ? "\\\\?\\UNC" + plain.substring(1) : "\\\\?\\" + plain;
    }

    private static String words(int error) {
        return Kernel32Util.formatMessage(error).replaceFirst("\\.$", "") + " (error " + error + ")";
    }

    private static <T extends StdCallLibrary> T load(String library, Class<T> functions) {
        return Native.load(library, functions, W32APIOptions.UNICODE_OPTIONS);
    }
}
