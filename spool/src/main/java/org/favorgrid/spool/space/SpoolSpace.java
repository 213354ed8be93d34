package org.favorgrid.spool.space;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.FileTrees;
import org.jspecify.annotations.Nullable;

/**
 * Counts each user's share of the spool, and grants more of it before any is written. A running job's results are counted by estimates
 * that only rise, so it is measured again before anything is refused. Safe for many threads.
 */
public final class SpoolSpace {
    /** How much a user's jobs take and may take, in bytes. */
    public record Figures(long used, long limit) {}

    /** What was granted to results counts against the free disk for one to two of these, since it may still be on its way. */
    private static final long ARRIVAL_MILLIS = 30_000;

    /** The part of the count that is one user's. */
    private static final class Account {
        final Map<SpooledJob, JobSize> sizes = new HashMap<>();
        final Map<Blob, Integer> softwareUses = new HashMap<>();

        /** What each job has been granted since it was measured. */
        final Map<SpooledJob, Long> growth = new HashMap<>();

        final Map<SpooledJob, Long> uploads = new HashMap<>();
        long used;
        long limit = -1;

        void set(SpooledJob job, @Nullable JobSize size) {
            count(size == null ? sizes.remove(job) : sizes.put(job, size), -1);
            count(size, 1);
        }

        void set(Map<SpooledJob, Long> amounts, SpooledJob job, long bytes) {
            Long before = bytes == 0 ? amounts.remove(job) : amounts.put(job, bytes);
            used += bytes - (before == null ? 0 : before);
        }

        private void count(@Nullable JobSize size, int sign) {
            if (size == null) {
                return;
            }
            used += sign * size.bytes();
            for (Blob blob : size.software()) {
                int uses = softwareUses.merge(blob, sign, Integer::sum);
                used += uses == Math.max(0, sign) ? sign * JobSize.onDisk(blob.size()) : 0;
                softwareUses.remove(blob, 0);
            }
        }
    }

    private final ToLongFunction<String> limits;
    private final IOSupplier<Long> spareDisk;
    private final LongSupplier clock;
    private final Map<String, Account> accounts = new HashMap<>();

    /** What each upload has yet to write. */
    private final Map<SpooledJob, Long> unwritten = new HashMap<>();

    private long period;
    private long grantedNow;
    private long grantedBefore;

    /**
     * @param limits gives a user's limit as it is now
     * @param spareDisk gives how many more bytes the disk can spare
     */
    public SpoolSpace(ToLongFunction<String> limits, IOSupplier<Long> spareDisk, LongSupplier clock) {
        this.limits = limits;
        this.spareDisk = spareDisk;
        this.clock = clock;
    }

    public Figures figures(String user) {
        long limit = limits.applyAsLong(user);
        synchronized (this) {
            account(user).limit = limit;
            return new Figures(account(user).used, limit);
        }
    }

    /** Takes in the limits that the operator has changed. */
    public void refreshLimits() {
        List<String> users;
        synchronized (this) {
            users = List.copyOf(accounts.keySet());
        }
        users.forEach(this::figures);
    }

    /** Whether one of the user's jobs has this pack or layer, so that another takes no more space for it. */
    public synchronized boolean hasSoftware(String user, Blob blob) {
        return account(user).softwareUses.containsKey(blob);
    }

    public synchronized long bytesOf(SpooledJob job) {
        Account account = account(job.user());
        JobSize size = account.sizes.get(job);
        return size == null ? 0 : size.bytes() + account.growth.getOrDefault(job, 0L);
    }

    public synchronized void add(SpooledJob job, JobSize size) {
        account(job.user()).set(job, size);
    }

    public synchronized void remove(SpooledJob job) {
        Account account = account(job.user());
        account.set(job, null);
        account.set(account.growth, job, 0);
    }

    /** Replaces what is counted for a job by what it takes on disk. */
    public void measure(SpooledJob job) throws IOException {
        long granted;
        synchronized (this) {
            granted = account(job.user()).growth.getOrDefault(job, 0L);
        }
        JobSize size = JobSize.of(job);
        synchronized (this) {
            Account account = account(job.user());
            if (account.sizes.containsKey(job)) {
                account.set(job, size);
                account.set(account.growth, job, Math.max(0, account.growth.getOrDefault(job, 0L) - granted));
            }
        }
    }

    /** Grants space to a job's results, or returns why the job must stop. */
    public Optional<String> take(SpooledJob job, long bytes) {
        try {
            if (tryTake(job, bytes).isEmpty()) {
                return Optional.empty();
            }
            recount(job.user());
            return tryTake(job, bytes).map(why -> why + " Then submit the job again to resume.");
        } catch (IOException e) {
            return Optional.of("the lab cannot measure its spool: " + FileTrees.describe(e) + ". Tell its operator.");
        }
    }

    /**
     * Sets space aside for a submission, in place of what it had, or refuses it.
     *
     * @param growth by how much the user's jobs will have grown when it has been taken
     * @param toWrite how much it has yet to write to the disk
     */
    public void reserve(SpooledJob job, long growth, long toWrite) throws IOException {
        figures(job.user());
        if (tryReserve(job, growth, toWrite).isPresent()) {
            recount(job.user());
            tryReserve(job, growth, toWrite).ifPresent(why -> {
                throw new FavorException(why);
            });
        }
    }

    /** Is told before an upload writes part of what was set aside for it. Something else may have filled the disk since. */
    public synchronized void willWrite(SpooledJob job, long bytes) throws IOException {
        if (bytes > spareDisk.get()) {
            throw new FavorException(diskIsFull("the job"));
        }
        unwritten.computeIfPresent(job, (same, left) -> Math.max(0, left - bytes));
    }

    /** Ends an upload's reservation. What it leaves on the disk goes on counting. */
    public synchronized void release(SpooledJob job, long left) {
        Account account = account(job.user());
        account.set(account.uploads, job, left);
        unwritten.remove(job);
    }

    private synchronized Optional<String> tryTake(SpooledJob job, long bytes) throws IOException {
        Account account = account(job.user());
        if (account.used + bytes > account.limit) {
            return Optional.of("its results would pass your limit of %s in the lab's spool. %s"
                    .formatted(Texts.bytes(account.limit), remedy(job)));
        }
        if (bytes > unpromisedDisk()) {
            return Optional.of(diskIsFull("its results"));
        }
        account.set(account.growth, job, account.growth.getOrDefault(job, 0L) + bytes);
        grantedNow += bytes;
        return Optional.empty();
    }

    private synchronized Optional<String> tryReserve(SpooledJob job, long growth, long toWrite) throws IOException {
        Account account = account(job.user());
        long used = account.used - account.uploads.getOrDefault(job, 0L);
        // Someone who is over their limit may still make a job smaller.
        if (growth > 0 && used + growth > account.limit) {
            return Optional.of("the job needs %s of the lab's spool, and you use %s of your limit of %s. %s"
                    .formatted(Texts.bytes(growth), Texts.bytes(used), Texts.bytes(account.limit), remedy(job)));
        }
        if (toWrite > unpromisedDisk() + unwritten.getOrDefault(job, 0L)) {
            return Optional.of(diskIsFull("the job's " + Texts.bytes(toWrite)));
        }
        account.set(account.uploads, job, Math.max(0, growth));
        unwritten.put(job, toWrite);
        return Optional.empty();
    }

    private void recount(String user) throws IOException {
        figures(user);
        List<SpooledJob> grown;
        synchronized (this) {
            grown = List.copyOf(account(user).growth.keySet());
        }
        for (SpooledJob job : grown) {
            measure(job);
        }
    }

    private long unpromisedDisk() throws IOException {
        long now = clock.getAsLong() / ARRIVAL_MILLIS;
        if (now != period) {
            grantedBefore = now == period + 1 ? grantedNow : 0;
            grantedNow = 0;
            period = now;
        }
        long promised = unwritten.values().stream().mapToLong(Long::longValue).sum();
        return spareDisk.get() - promised - grantedNow - grantedBefore;
    }

    private Account account(String user) {
        return accounts.computeIfAbsent(user, name -> new Account());
    }

    private static String remedy(SpooledJob job) {
        return "Make room with `favor fetch JOB` and `favor clean JOB`, or ask the operator for `favor peer users "
                + job.user() + " --spool SIZE`.";
    }

    private static String diskIsFull(String what) {
        return "the disk of the lab's peer has no room for " + what + ". Ask the operator to make some.";
    }
}
