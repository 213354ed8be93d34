package org.favorgrid.doctor;

import org.favorgrid.store.ErrorText;

/**
 * The outcome of one check.
 *
 * @param remedy what to do, or nothing if all is well
 */
public record Finding(Check check, Level level, String found, String remedy) {
    public enum Check {
        SETTINGS,
        SANDBOX,
        MOUNTS,
        PORTS,
        REACHABILITY,
        CERTIFICATES,
        CLOCK,
        DISK,
        WORKER,
        BACKUP;

        Finding ok(String found) {
            return new Finding(this, Level.OK, found, "");
        }

        Finding warning(String found, String remedy) {
            return new Finding(this, Level.WARNING, found, remedy);
        }

        Finding problem(String found, String remedy) {
            return new Finding(this, Level.PROBLEM, found, remedy);
        }

        /** Our errors give the cause and then the remedy. */
        Finding failed(Exception failure) {
            String[] parts = ErrorText.of(failure).split("\\. (?=[A-Z])", 2);
            return problem(parts[0], parts.length > 1 ? parts[1] : "Mend that, and run `favor doctor` again.");
        }
    }

    /** A problem stops work. A warning may, later or for some. */
    public enum Level {
        OK,
        WARNING,
        PROBLEM
    }

    /** Lowers a problem to a warning, for when another lab may be to blame. */
    Finding atMostWarning() {
        return level == Level.PROBLEM ? check.warning(found, remedy) : this;
    }
}
