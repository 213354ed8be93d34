package org.favorgrid.spool;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.spool.job.JobRecord;
import org.favorgrid.spool.job.SpooledJob;

/** Finds the job that a user means among their own. */
record JobLookup(Map<SpooledJob, JobRecord> jobs) {
    private static final int MAX_NAMED = 10;

    List<SpooledJob> matching(String given) {
        return List.copyOf(candidates(given).jobs.keySet());
    }

    SpooledJob find(String given) {
        JobLookup found = candidates(given);
        JobLookup running = found.where(record -> record.state() == JobState.RUNNING);
        if (found.jobs.size() == 1 || running.jobs.size() == 1) {
            return (found.jobs.size() == 1 ? found : running)
                    .jobs
                    .keySet()
                    .iterator()
                    .next();
        }
        String shown = Texts.brief(given, 100);
        if (found.jobs.isEmpty()) {
            throw new FavorException("no job is called " + shown + ". `favor status` lists them.");
        }
        String ids =
                found.jobs.values().stream().limit(MAX_NAMED).map(JobRecord::id).collect(Collectors.joining(", "));
        throw new FavorException("several jobs are called " + shown + ". Give the id of one: " + ids + ".");
    }

    private JobLookup candidates(String given) {
        JobLookup byId = where(record -> record.id().equals(given));
        // A sweep's name ends in a hash of its command, which need not be typed.
        Pattern named = Pattern.compile(Pattern.quote(given) + "(-\\p{XDigit}{6})?");
        return byId.jobs.isEmpty()
                ? where(record -> named.matcher(record.name()).matches()
                        || record.source().equals(given))
                : byId;
    }

    private JobLookup where(Predicate<JobRecord> test) {
        Map<SpooledJob, JobRecord> some = new LinkedHashMap<>(jobs);
        some.values().removeIf(test.negate());
        return new JobLookup(some);
    }
}
