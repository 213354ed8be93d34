package org.favorgrid.worker.detect;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.ptr.IntByReference;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.base.windows.WindowsSecurity;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;
import org.favorgrid.worker.owner.SessionReports;
import org.jspecify.annotations.Nullable;

/** Sees keyboard and mouse on Windows. A worker in a user's session asks that, and a service hears from each {@link InputReporter}. */
final class WindowsInputDetector implements OwnerDetector {
    private static final Pattern REPORT = Pattern.compile("(S[-0-9]+) ([0-9]{1,10})");
    private static final int REPORT_BYTES = 256;
    private static final int MAX_REPORTS_AT_ONCE = 1000;

    private final SessionReports reports = new SessionReports(EventLoop.now());
    private @Nullable HANDLE mailslot;

    @Override
    public DetectorKind kind() {
        return DetectorKind.INPUT;
    }

    @Override
    public long periodMillis() {
        return 200;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        var session = new IntByReference();
        Win32.check(
                Kernel32.INSTANCE.ProcessIdToSessionId(Kernel32.INSTANCE.GetCurrentProcessId(), session),
                "cannot tell its session");
        // Session 0 gets no input. Windows runs all services there, though Wine does not.
        if (session.getValue() == 0 || Boolean.getBoolean(WindowsMachine.IN_SERVICE)) {
            takeReports(now);
        } else {
            reports.add(WindowsSecurity.account(), InputReporter.idleMillis(), now);
        }
        return reports.read(WindowsMachine.signedIn(), now);
    }

    private void takeReports(long now) throws IOException {
        if (mailslot == null) {
            // Those who are signed in to this machine may write, and nobody over the network.
            mailslot = WindowsSecurity.with(
                    "D:P(A;;GA;;;" + WindowsSecurity.account() + ")(A;;GRGW;;;IU)",
                    security -> Win32.checked(
                            Win32.KERNEL.CreateMailslot(InputReporter.MAILSLOT, REPORT_BYTES, 0, security),
                            "cannot listen for reports"));
        }
        var bytes = new byte[REPORT_BYTES];
        var count = new IntByReference();
        Win32.check(Win32.KERNEL.GetMailslotInfo(mailslot, null, null, count, null), "cannot read the reports");
        for (int left = Math.min(count.getValue(), MAX_REPORTS_AT_ONCE); left > 0; left--) {
            // A mailslot's handle is asynchronous, but a report that is there already is read at once.
            Win32.check(
                    Kernel32.INSTANCE.ReadFile(mailslot, bytes, bytes.length, count, new WinBase.OVERLAPPED()),
                    "cannot read the reports");
            Matcher report = REPORT.matcher(new String(bytes, 0, count.getValue(), US_ASCII));
            if (report.matches()) {
                reports.add(report.group(1), Long.parseLong(report.group(2)), now);
            }
        }
    }

    @Override
    public void close() {
        if (mailslot != null) {
            Win32.close(mailslot);
        }
    }
}
