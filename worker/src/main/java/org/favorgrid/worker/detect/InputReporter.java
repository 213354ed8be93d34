package org.favorgrid.worker.detect;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.User32;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.WinReg;
import com.sun.jna.platform.win32.WinUser;
import com.sun.jna.ptr.IntByReference;
import java.io.IOException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.base.windows.WindowsSecurity;
import org.favorgrid.worker.owner.SessionReports;

/**
 * The program that Windows starts in each user's session, since a service cannot see their input. It tells the worker's
 * {@link WindowsInputDetector} how long ago the last input was, and nothing about what it was.
 */
public final class InputReporter {
    /** The registry key whose values Windows runs at each sign-in. This program's is named for the service. */
    public static final String RUN_KEY = "SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Run";

    static final String MAILSLOT = "\\\\.\\mailslot\\favor-input";
    private static final long POLL_MILLIS = 200;

    /** An input's time may lie a little ahead of the clock's last step. */
    private static final int AHEAD_MILLIS = 60_000;

    private InputReporter() {}

    /** Runs until the service is uninstalled. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        long reported = -SessionReports.PERIOD_MILLIS;
        while (Advapi32Util.registryValueExists(WinReg.HKEY_LOCAL_MACHINE, RUN_KEY, WindowsMachine.SERVICE)) {
            long idle = idleMillis();
            long since = EventLoop.now() - reported;
            if (idle <= since + POLL_MILLIS || since >= SessionReports.PERIOD_MILLIS - POLL_MILLIS) {
                send(WindowsSecurity.account() + " " + idle);
                reported = EventLoop.now();
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Returns the time since the last input in this process's session. */
    static long idleMillis() throws IOException {
        var input = new WinUser.LASTINPUTINFO();
        Win32.check(User32.INSTANCE.GetLastInputInfo(input), "cannot ask for the last input");
        // Both counts have 32 bits, and start again after 49 days.
        int idle = Kernel32.INSTANCE.GetTickCount() - input.dwTime;
        return idle < 0 && idle > -AHEAD_MILLIS ? 0 : Integer.toUnsignedLong(idle);
    }

    /** Nothing is kept open, so the worker may come and go. */
    private static void send(String report) {
        WinNT.HANDLE slot = Kernel32.INSTANCE.CreateFile(
                MAILSLOT,
                WinNT.GENERIC_WRITE,
                WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_WRITE,
                null,
                WinNT.OPEN_EXISTING,
                0,
                null);
        if (Win32.isValid(slot)) {
            byte[] bytes = report.getBytes(US_ASCII);
            Kernel32.INSTANCE.WriteFile(slot, bytes, bytes.length, new IntByReference(), null);
            Win32.close(slot);
        }
    }
}
