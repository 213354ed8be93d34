package org.favorgrid.worker.power;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.worker.detect.BatteryDetector;
import org.favorgrid.worker.owner.DetectorReading;

/**
 * Keeps a machine from sleeping while tasks run on mains power. It leaves the screen to lock and go dark as usual.
 *
 * <p>On Windows the timer's thread holds the request. On Linux it takes logind's lock, which KDE honours and which makes logind refuse GNOME's request. Before systemd 257, logind ignores the
 * lock when its own user asks to sleep, so inside a GNOME session it takes GNOME's too.
 */
public final class SleepInhibitor implements AutoCloseable {
    private static final long POLL_MILLIS = 2000;

    /** An idle desktop may sleep the moment that it is allowed to, which must not be between two tasks. */
    static final long LINGER_MILLIS = 30_000;

    private static final String WHY = "Tasks are running";

    private final BatteryDetector battery;
    private final List<SleepLock> locks;
    private final ScheduledExecutorService timer = DaemonThreads.timer("stay-awake");
    private long neededUntil = Long.MIN_VALUE;

    SleepInhibitor(Path root, List<SleepLock> locks) {
        this.battery = new BatteryDetector(root);
        this.locks = locks;
    }

    /**
     * Starts to watch the tasks.
     *
     * @param allowed false while the owner has the machine, who must then be able to suspend it
     * @param refusals is told once if logind's lock cannot be had
     */
    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the timer
    public static SleepInhibitor start(BooleanSupplier busy, BooleanSupplier allowed, Consumer<String> refusals) {
        List<SleepLock> locks = new ArrayList<>();
        if (Files.exists(Path.of("/run/systemd/seats/seat0"))) {
            locks.add(new SleepLock(
                    List.of(
                            "systemd-inhibit",
                            "--what=sleep",
                            "--mode=block",
                            "--who=FavorGrid",
                            "--why=" + WHY,
                            "cat"),
                    refusals));
        }
        if (System.getenv("DBUS_SESSION_BUS_ADDRESS") != null
                && Files.exists(Path.of("/usr/bin/gnome-session-inhibit"))) {
            locks.add(new SleepLock(
                    List.of(
                            "/usr/bin/gnome-session-inhibit",
                            "--inhibit",
                            "suspend",
                            "--app-id",
                            "FavorGrid",
                            "--reason",
                            WHY,
                            "cat"),
                    noSession -> {}));
        }
        var inhibitor = new SleepInhibitor(Path.of("/"), locks);
        if (ThisSystem.IS_WINDOWS || !locks.isEmpty()) {
            inhibitor.timer.scheduleWithFixedDelay(
                    () -> inhibitor.update(busy.getAsBoolean(), allowed.getAsBoolean(), EventLoop.now()),
                    POLL_MILLIS,
                    POLL_MILLIS,
                    TimeUnit.MILLISECONDS);
        }
        return inhibitor;
    }

    synchronized void update(boolean busy, boolean allowed, long now) {
        neededUntil = !allowed ? now : busy ? now + LINGER_MILLIS : neededUntil;
        boolean needed = now < neededUntil && !timer.isShutdown() && isOnMains(now);
        if (ThisSystem.IS_WINDOWS) {
            WindowsMachine.stayAwake(needed);
        } else if (needed) {
            locks.forEach(lock -> lock.hold(now));
        } else {
            locks.forEach(SleepLock::release);
        }
    }

    @Override
    public synchronized void close() {
        timer.shutdownNow();
        locks.forEach(SleepLock::release);
    }

    private boolean isOnMains(long now) {
        try {
            return !(battery.read(now) instanceof DetectorReading.Permit permit) || permit.granted();
        } catch (IOException e) {
            return false;
        }
    }
}
