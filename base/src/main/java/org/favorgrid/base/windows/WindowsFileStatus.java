package org.favorgrid.base.windows;

import com.sun.jna.Native;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinDef;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * What Windows records of a file, of which Java shows neither the change time nor the number. A link or junction is not followed.
 *
 * @param modified nanoseconds since 1970
 * @param changed the time of the last change to its bytes or its record, in the same unit
 * @param number tells it from the other files of its volume
 */
public record WindowsFileStatus(int attributes, long size, long modified, long changed, long number, int links) {
    private static final int SHARE_ALL = WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_WRITE | WinNT.FILE_SHARE_DELETE;
    private static final long TICKS_BEFORE_1970 = 116_444_736_000_000_000L;

    // BY_HANDLE_FILE_INFORMATION is thirteen DWORDs. These are the places of its size, its links and its number.
    private static final int WORDS = 13;
    private static final int SIZE = 8;
    private static final int LINKS = 10;
    private static final int NUMBER = 11;

    /** Empty if nothing is there. */
    public static Optional<WindowsFileStatus> of(Path path) throws IOException {
        HANDLE file = open(path, WinNT.FILE_READ_ATTRIBUTES, SHARE_ALL);
        if (!Win32.isValid(file)) {
            int error = Native.getLastError();
            if (error == WinError.ERROR_ACCESS_DENIED) {
                throw new AccessDeniedException(path.toString());
            }
            // Any other error must not pass for a deletion.
            Win32.check(
                    error == WinError.ERROR_FILE_NOT_FOUND
                            || error == WinError.ERROR_PATH_NOT_FOUND
                            || error == WinError.ERROR_INVALID_NAME,
                    path.toString());
            return Optional.empty();
        }
        try {
            var words = new int[WORDS];
            var times = new WinBase.FILE_BASIC_INFO();
            Win32.check(
                    Win32.KERNEL.GetFileInformationByHandle(file, words)
                            && Kernel32.INSTANCE.GetFileInformationByHandleEx(
                                    file, WinBase.FileBasicInfo, times.getPointer(), new WinDef.DWORD(times.size())),
                    path.toString());
            times.read();
            return Optional.of(new WindowsFileStatus(
                    times.FileAttributes,
                    pair(words, SIZE),
                    nanos(times.LastWriteTime),
                    nanos(times.ChangeTime),
                    pair(words, NUMBER),
                    words[LINKS]));
        } finally {
            Win32.close(file);
        }
    }

    /** Whether some process has the file open for writing, which Windows shows by refusing a reader that tolerates no writer. */
    public static boolean isBeingWritten(Path path) {
        HANDLE file = open(path, WinNT.GENERIC_READ, WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_DELETE);
        if (!Win32.isValid(file)) {
            return Native.getLastError() == WinError.ERROR_SHARING_VIOLATION;
        }
        Win32.close(file);
        return false;
    }

    public boolean isFolder() {
        return (attributes & WinNT.FILE_ATTRIBUTE_DIRECTORY) != 0;
    }

    /** Whether it is a symbolic link, a junction or the like. */
    public boolean isReparsePoint() {
        return (attributes & WinNT.FILE_ATTRIBUTE_REPARSE_POINT) != 0;
    }

    public boolean isReadOnly() {
        return (attributes & WinNT.FILE_ATTRIBUTE_READONLY) != 0;
    }

    private static HANDLE open(Path path, int access, int sharing) {
        return Kernel32.INSTANCE.CreateFile(
                Win32.longPath(path),
                access,
                sharing,
                null,
                WinNT.OPEN_EXISTING,
                WinNT.FILE_FLAG_BACKUP_SEMANTICS | WinNT.FILE_FLAG_OPEN_REPARSE_POINT,
                null);
    }

    private static long pair(int[] words, int high) {
        return ((long) words[high] << Integer.SIZE) | Integer.toUnsignedLong(words[high + 1]);
    }

    private static long nanos(WinNT.LARGE_INTEGER time) {
        long ticks = time.getValue() - TICKS_BEFORE_1970;
        return TimeUnit.MICROSECONDS.toNanos(ticks / 10) + (ticks % 10 * 100);
    }
}
