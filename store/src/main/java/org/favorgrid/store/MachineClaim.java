package org.favorgrid.store;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.slf4j.LoggerFactory;

/**
 * A renewable lock that lets only one machine's processes use a file at a time. A home folder is often on a file server, where SQLite's log cannot be shared
 * between machines, and where locks may hold on each machine alone.
 *
 * <p>A process first writes its {@link ClaimFile} and then looks for other machines', so of two that come at once at least one gives way.
 * It renews the claim every few seconds. One that has not been renewed for a while, and is not locked, can be taken over; if its process
 * was only frozen, that ends as soon as it wakes, before it can write again.
 */
final class MachineClaim implements Closeable {
    private static final long RENEWAL_MILLIS = 2_000;
    static final long EXPIRY_MILLIS = 20_000;

    /** Someone who only reads has no reason to hurry a frozen process. */
    private static final long READERS_EXPIRY_MILLIS = 24 * 3_600_000L;

    private static final String COPY = ".copy";

    /** This process's claims. All who use one file share one. */
    private static final Map<Path, MachineClaim> HELD = new ConcurrentHashMap<>();

    static {
        DaemonThreads.start("claims", MachineClaim::renewAll);
    }

    /** Another machine uses the file. */
    static final class InUseException extends FavorException {
        InUseException(Path subject, String host) {
            super(
                    "%s is in use on the machine %s, and only one machine can use it at a time. Run the command there, or stop what uses it."
                            .formatted(subject, host));
        }
    }

    private final ClaimFile file;
    private final RandomAccessFile open;
    private int users = 1;
    private volatile long renewedAt;
    private volatile boolean isBeingCopied;

    private MachineClaim(ClaimFile file) throws IOException {
        this.file = file;
        FileTrees.createPrivate(requireNonNull(file.path().getParent()));
        open = new RandomAccessFile(file.path().toFile(), "rw");
        open.getChannel().lock(0, 1, false);
        touch();
    }

    /** Waits for another machine's brief use to end, or for its claim to expire. Throws {@link InUseException} if that is renewed. */
    static MachineClaim take(Path subject) throws IOException {
        Map<Path, Long> firstSeen = new HashMap<>();
        for (int tries = 1; ; tries++) {
            List<ClaimFile.Status> rivals = new ArrayList<>();
            Optional<MachineClaim> claim = tryTake(subject, EXPIRY_MILLIS, rivals);
            if (claim.isPresent()) {
                return claim.get();
            }
            for (ClaimFile.Status rival : rivals) {
                boolean isRenewed =
                        rival.renewed() - firstSeen.computeIfAbsent(rival.file().path(), path -> rival.renewed())
                                >= RENEWAL_MILLIS / 2;
                if (isRenewed || (rival.isLocked() && tries > 30)) {
                    throw new InUseException(subject, rival.file().host());
                }
            }
            if (tries == 40) {
                LoggerFactory.getLogger(MachineClaim.class)
                        .warn(
                                "waiting up to {} to be sure that the machine {} no longer uses {}",
                                Texts.duration(EXPIRY_MILLIS),
                                rivals.get(0).file().host(),
                                subject.getParent());
            }
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextInt(50, 150)));
        }
    }

    /** Empty if another machine may be using the file. It does not wait. */
    static Optional<MachineClaim> takeIfFree(Path subject) throws IOException {
        return tryTake(subject, READERS_EXPIRY_MILLIS, new ArrayList<>());
    }

    /** Asks whoever has the file to keep it easy to copy, for as long as the result is open. */
    static MachineClaim announceCopy(Path subject) throws IOException {
        return acquire(ClaimFile.own(Path.of(subject + COPY)));
    }

    /** Whether another machine has renewed a claim on the file lately. */
    static boolean isHeldElsewhere(Path subject) throws IOException {
        return findElsewhere(subject, (rival, age) -> age <= EXPIRY_MILLIS).isPresent();
    }

    /** Another machine whose claim has missed its renewals and has yet to expire. */
    static Optional<String> silentHost(Path subject) throws IOException {
        return findElsewhere(
                        subject, (rival, age) -> !rival.isLocked() && age > 2 * RENEWAL_MILLIS && age <= EXPIRY_MILLIS)
                .map(rival -> rival.file().host());
    }

    /** The test gets each claim with the milliseconds since its renewal. */
    private static Optional<ClaimFile.Status> findElsewhere(Path subject, BiPredicate<ClaimFile.Status, Long> test)
            throws IOException {
        List<ClaimFile.Status> rivals = ClaimFile.own(subject).elsewhere(FileNames.of(subject));
        if (rivals.isEmpty()) {
            return Optional.empty();
        }
        try (MachineClaim clock = acquire(ClaimFile.own(subject.resolveSibling("clock")))) {
            long now = clock.serverTime();
            return rivals.stream()
                    .filter(rival -> test.test(rival, now - rival.renewed()))
                    .findFirst();
        }
    }

    private static synchronized Optional<MachineClaim> tryTake(
            Path subject, long expiryMillis, List<ClaimFile.Status> rivals) throws IOException {
        MachineClaim claim = acquire(ClaimFile.own(subject));
        for (ClaimFile.Status rival :
                claim.users > 1 ? List.<ClaimFile.Status>of() : claim.file.elsewhere(claim.file.subject())) {
            boolean hasExpired = !rival.isLocked() && claim.serverTime() - rival.renewed() > expiryMillis;
            if (!hasExpired
                    || !rival.file()
                            .path()
                            .toFile()
                            .renameTo(rival.file().lost().toFile())) {
                rivals.add(rival);
            }
        }
        if (!rivals.isEmpty()) {
            claim.close();
        }
        return rivals.isEmpty() ? Optional.of(claim) : Optional.empty();
    }

    private static synchronized MachineClaim acquire(ClaimFile file) throws IOException {
        MachineClaim claim = HELD.get(file.path());
        if (claim == null) {
            claim = new MachineClaim(file);
            HELD.put(file.path(), claim);
        } else {
            claim.users++;
        }
        return claim;
    }

    /** Call it before writing, since the process may just have woken. */
    void confirm() {
        if (System.currentTimeMillis() - renewedAt > 2 * RENEWAL_MILLIS) {
            renew();
        }
    }

    /** Whether another machine is copying the file, as of the last renewal. */
    boolean isBeingCopied() {
        return isBeingCopied;
    }

    @Override
    public void close() throws IOException {
        synchronized (MachineClaim.class) {
            if (--users == 0) {
                HELD.remove(file.path());
                // NFS would keep a file that is deleted while it is open under another name.
                synchronized (this) {
                    open.close();
                }
                Files.deleteIfExists(file.path());
            }
        }
    }

    private static void renewAll() {
        while (true) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RENEWAL_MILLIS));
            HELD.values().forEach(MachineClaim::renew);
        }
    }

    private synchronized void renew() {
        if (Files.exists(file.lost())) {
            // An orderly end would close the database, and so delete the other machine's log.
            System.err.println("favor: this process stood still, and another machine has taken over its work in "
                    + file.path().resolve("../..").normalize() + ".");
            Runtime.getRuntime().halt(1);
        }
        try {
            touch();
            long now = serverTime();
            isBeingCopied = file.elsewhere(file.subject() + COPY).stream()
                    .anyMatch(copier -> now - copier.renewed() <= EXPIRY_MILLIS);
        } catch (IOException closedOrOutOfReach) {
            // The next renewal tries again.
        }
    }

    /** A new length reaches a file server at once, where written bytes would wait, and needs no flush on a local disk. */
    private void touch() throws IOException {
        open.setLength(open.length() == 1 ? 2 : 1);
        renewedAt = System.currentTimeMillis();
    }

    private long serverTime() throws IOException {
        return Files.getLastModifiedTime(file.path()).toMillis();
    }
}
