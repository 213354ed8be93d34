package org.favorgrid.spool.service;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.JobRecord;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.upload.SubmitMessages;
import org.favorgrid.transport.link.RefusedException;
import org.favorgrid.transport.link.UserRequests;

/** Deletes submitted jobs from the spool, for their user or for the operator. */
public final class JobDeletion {
    static final String OPERATION = "delete-job";

    /**
     * What to delete.
     *
     * @param user whose jobs all go, if no job is given. Like {@code who}, which is for the log, only the operator's counts.
     * @param unfetched also if its results have not been fetched
     */
    public record Request(String job, String user, boolean unfetched, String who) {
        public Request {
            job = Texts.brief(job, 500);
            user = Texts.brief(user, 100);
            who = Texts.brief(who, 100);
        }
    }

    private final Spool spool;

    JobDeletion(Spool spool) {
        this.spool = spool;
    }

    /** Returns what to tell whoever asked, or nothing if a user has no such job at the lab. */
    public static String ask(UserRequests peer, Request request) throws IOException {
        byte[] message = SubmitMessages.encode(request);
        try (InputStream answer = peer.ask(OPERATION, () -> new ByteArrayInputStream(message))) {
            return SubmitMessages.read(answer, String.class);
        } catch (RefusedException e) {
            throw new FavorException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw new FavorException(
                    "the lab's peer cannot be asked: " + e.getMessage() + ". Try again when it is running.", e);
        }
    }

    String byUser(String user, Request request) throws IOException {
        return spool.matching(user, request.job()).isEmpty()
                ? ""
                : delete(List.of(spool.find(user, request.job())), request.unfetched(), what -> {});
    }

    String byOperator(Request request, Consumer<String> log) throws IOException {
        if (!request.job().isEmpty()) {
            return delete(List.of(find(request.job())), true, log);
        }
        List<SpooledJob> all = spool.jobsOf(request.user());
        List<SpooledJob> ended =
                all.stream().filter(job -> spool.host().status(job).isEmpty()).toList();
        if (all.isEmpty()) {
            throw new FavorException(
                    "the spool holds no job of a user " + request.user() + ". `favor peer jobs` lists the jobs.");
        }
        return delete(ended, true, log)
                + (ended.size() == all.size()
                        ? ""
                        : " " + Texts.count(all.size() - ended.size(), "running job") + " stayed.");
    }

    /** An id comes before a name, so that nobody can stand in for another's job by naming theirs after it. */
    private SpooledJob find(String given) {
        Map<SpooledJob, JobRecord> all = spool.records();
        List<SpooledJob> found = all.entrySet().stream()
                .filter(job -> given.equals(job.getValue().id())
                        || given.equals(
                                job.getKey().user() + "/" + job.getValue().id()))
                .map(Map.Entry::getKey)
                .toList();
        if (found.isEmpty()) {
            found = all.keySet().stream()
                    .map(SpooledJob::user)
                    .distinct()
                    .flatMap(user -> spool.matching(user, given).stream())
                    .toList();
        }
        if (found.size() != 1) {
            throw new FavorException(
                    found.isEmpty()
                            ? "no submitted job is called " + given + ". `favor peer jobs` lists them."
                            : "several submitted jobs are called " + given + ". Give an id from `favor peer jobs`.");
        }
        return found.get(0);
    }

    @SuppressWarnings("try") // the lock is only held
    private String delete(List<SpooledJob> jobs, boolean unfetched, Consumer<String> log) throws IOException {
        long freed = 0;
        String which = "";
        for (SpooledJob job : jobs) {
            try (Closeable lock = spool.lock(job)) {
                JobRecord record =
                        spool.record(job).orElseThrow(() -> new FavorException("that job has just been deleted."));
                which = "job %s (%s)".formatted(record.id(), record.name());
                if (spool.host().status(job).isPresent()) {
                    throw new FavorException(which + " is running. Cancel it first.");
                }
                if (record.fetched() == 0 && !unfetched) {
                    throw new FavorException(
                            "the results of %s have not been fetched. Run `favor fetch %s` first, or add --all to delete them too."
                                    .formatted(which, record.id()));
                }
                long before = spool.space().figures(job.user()).used();
                log.accept("deleted " + which + " of " + job.user());
                spool.delete(job);
                freed += Math.max(0, before - spool.space().figures(job.user()).used());
            }
        }
        return "Deleted %s from the lab, which freed %s."
                .formatted(jobs.size() == 1 ? which : Texts.count(jobs.size(), "job"), Texts.bytes(freed));
    }
}
