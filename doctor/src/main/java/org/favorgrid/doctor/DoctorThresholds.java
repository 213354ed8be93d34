package org.favorgrid.doctor;

import static org.favorgrid.doctor.Finding.Check.BACKUP;
import static org.favorgrid.doctor.Finding.Check.CERTIFICATES;
import static org.favorgrid.doctor.Finding.Check.CLOCK;
import static org.favorgrid.doctor.Finding.Check.DISK;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.ThisSystem;

/** The values at which {@code favor doctor} turns a measurement into a warning or a problem. */
final class DoctorThresholds {
    static final String SET_CLOCK = "Set the clock that is wrong, and keep it right: "
            + (ThisSystem.IS_WINDOWS ? "w32tm /resync." : "timedatectl set-ntp true.");

    private static final Duration NOTABLE_SKEW = Duration.ofMinutes(1);

    /** New certificates are dated back by this much. */
    private static final Duration FATAL_SKEW = Duration.ofDays(1);

    private static final Duration NEAR_EXPIRY = Duration.ofDays(30);
    private static final Duration OLD_BACKUP = Duration.ofDays(30);
    private static final long LITTLE_BYTES = 1L << 30;
    private static final long TOO_LITTLE_BYTES = 100L << 20;

    private DoctorThresholds() {}

    static Finding clock(String other, Duration ahead) {
        if (ahead.abs().compareTo(NOTABLE_SKEW) < 0) {
            return CLOCK.ok("this machine's agrees with that of " + other);
        }
        String found = "this machine's is %s %s that of %s"
                .formatted(Texts.duration(ahead.abs().toMillis()), ahead.isNegative() ? "behind" : "ahead of", other);
        return ahead.abs().compareTo(FATAL_SKEW) < 0
                ? CLOCK.warning(found, SET_CLOCK)
                : CLOCK.problem(found, SET_CLOCK);
    }

    static Finding room(String where, long freeBytes, String remedy) {
        String found = where + " has " + Texts.bytes(freeBytes) + " free";
        if (freeBytes >= LITTLE_BYTES) {
            return DISK.ok(found);
        }
        return freeBytes >= TOO_LITTLE_BYTES ? DISK.warning(found, remedy) : DISK.problem(found, remedy);
    }

    /** A certificate that renews itself is no problem even when it has expired. */
    static Finding certificate(String whose, Instant from, Instant until, Instant now, boolean renewsItself) {
        String subject = "the certificate of " + whose;
        if (now.isBefore(from)) {
            return CLOCK.problem(subject + " is not valid until " + from + ", so a clock is wrong", SET_CLOCK);
        }
        String remedy = renewsItself
                ? "It renews itself when it next connects to its peer. If the date is a surprise, check the clock."
                : "Renew it, and start the peer again.";
        if (now.isAfter(until)) {
            String found = subject + " expired at " + until;
            return renewsItself ? CERTIFICATES.warning(found, remedy) : CERTIFICATES.problem(found, remedy);
        }
        Duration left = Duration.between(now, until);
        String found = subject + " has " + Texts.count(left.toDays(), "day") + " left";
        return left.compareTo(NEAR_EXPIRY) < 0 ? CERTIFICATES.warning(found, remedy) : CERTIFICATES.ok(found);
    }

    static Finding backup(Optional<Instant> last, Optional<Instant> lastRemoval, Instant now) {
        String remedy = "Run `favor peer backup FILE`, and keep the file on another machine.";
        if (last.isEmpty()) {
            return BACKUP.warning("the lab has none, and its key cannot be replaced", remedy);
        }
        if (lastRemoval.filter(last.get()::isBefore).isPresent()) {
            return BACKUP.warning(
                    "the last one still lists a member that you have removed, or a key that you have revoked", remedy);
        }
        Duration age = Duration.between(last.get(), now);
        String found = "the last one is " + Texts.count(Math.max(0, age.toDays()), "day") + " old";
        return age.compareTo(OLD_BACKUP) > 0 ? BACKUP.warning(found, remedy) : BACKUP.ok(found);
    }
}
