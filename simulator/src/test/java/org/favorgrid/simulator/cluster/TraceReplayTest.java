package org.favorgrid.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceReplayTest {
    @Test
    void easyGivesEveryReferenceStartOfKth() throws IOException {
        ReplayResult schedule =
                TraceReplay.run(new ProcessorPool(100), QueueDiscipline.EASY, PublicLogs.jobs("KTH-SP2-unfiltered"));
        try (BufferedReader reference = PublicLogs.open("KTH-SP2.easy-starts.tsv.gz")) {
            long[] expected = reference
                    .lines()
                    .skip(1)
                    .mapToLong(line -> Long.parseLong(line.split("\t", -1)[2]))
                    .toArray();
            assertThat(expected).hasSize(28_481);
            assertThat(Arrays.mismatch(starts(schedule, expected.length), expected))
                    .isEqualTo(-1);
        }
        assertThat(schedule.meanWait()).isCloseTo(6836.87, within(0.005));
        assertThat(schedule.meanBoundedSlowdown()).isCloseTo(92.5765, within(0.00005));
        assertThat(schedule.utilization()).isCloseTo(0.6856, within(0.00005));
        assertThat(schedule.lastFinish()).isEqualTo(29_363_626);
    }

    @Test
    void fcfsGivesTheReferenceFiguresOfKth() throws IOException {
        ReplayResult schedule =
                TraceReplay.run(new ProcessorPool(100), QueueDiscipline.FCFS, PublicLogs.jobs("KTH-SP2"));
        assertThat(schedule.meanWait()).isCloseTo(353_776.41, within(0.005));
        assertThat(schedule.meanBoundedSlowdown()).isCloseTo(6814.97, within(0.005));
        assertThat(schedule.utilization()).isCloseTo(0.6852, within(0.00005));
        assertThat(schedule.lastFinish()).isEqualTo(29_379_608);
    }

    @ParameterizedTest
    @CsvSource({"FCFS, 0 10 20 30 30", "EASY, 0 10 103 3 20", "CONSERVATIVE, 0 10 20 30 4"})
    void easyProtectsTheFirstWaitingJobAndConservativeProtectsAll(QueueDiscipline discipline, String expected) {
        List<BatchJob> jobs = List.of(
                new BatchJob(0, 10, 10, 3),
                new BatchJob(1, 10, 10, 3),
                new BatchJob(2, 10, 10, 4),
                new BatchJob(3, 100, 100, 1),
                new BatchJob(4, 12, 12, 1));
        assertThat(Arrays.stream(starts(TraceReplay.run(new ProcessorPool(4), discipline, jobs), jobs.size()))
                        .mapToObj(String::valueOf))
                .containsExactly(expected.split(" ", -1));
    }

    @Property(seed = "8", tries = 100)
    void conservativeBooksAsACalendarOfSingleSecondsDoes(@ForAll long seed) {
        List<BatchJob> jobs = jobs(seed, 40, 8, 30);
        assertThat(starts(TraceReplay.run(new ProcessorPool(8), QueueDiscipline.CONSERVATIVE, jobs), jobs.size()))
                .isEqualTo(bySeconds(jobs, 8));
    }

    @Property(seed = "8", tries = 200)
    void noJobStartsBeforeItComesOrOnAProcessorInUse(@ForAll long seed, @ForAll QueueDiscipline discipline) {
        List<BatchJob> jobs = jobs(seed, 60, 8, 30);
        ReplayResult schedule = TraceReplay.run(new ProcessorPool(8), discipline, jobs);
        for (int job = 0; job < jobs.size(); job++) {
            assertThat(schedule.waited(job)).isNotNegative();
            assertThat(schedule.used(schedule.start(job), schedule.start(job) + 1))
                    .isLessThanOrEqualTo(8);
        }
    }

    @Test
    void idleProcessorsAreStrandedOnlyAsFarAsWaitingJobsWantThem() {
        var replay = new TraceReplay<>(
                new ProcessorPool(4),
                QueueDiscipline.FCFS,
                List.of(new BatchJob(0, 100, 100, 1), new BatchJob(40, 10, 10, 4)));
        replay.advance(200);
        assertThat(replay.used()).isEqualTo(140);
        assertThat(replay.stranded()).isEqualTo(3 * 60);
    }

    /** Many come in one second, and about half end before their limits. */
    static List<BatchJob> jobs(long seed, int count, int widest, int longest) {
        var random = new Random(seed);
        List<BatchJob> jobs = new ArrayList<>();
        for (long submit = 0; jobs.size() < count; submit += random.nextLong(3) * random.nextInt(longest / 2)) {
            jobs.add(new BatchJob(
                    submit, 1 + random.nextInt(longest), 1 + random.nextInt(longest), 1 + random.nextInt(widest)));
        }
        return jobs;
    }

    private static long[] starts(ReplayResult schedule, int jobs) {
        return IntStream.range(0, jobs).mapToLong(schedule::start).toArray();
    }

    /** Conservative backfilling the slow way. */
    private static long[] bySeconds(List<BatchJob> jobs, int machine) {
        int[] used = new int[5000];
        long[] starts = new long[jobs.size()];
        List<Integer> waiting = new ArrayList<>();
        List<Integer> running = new ArrayList<>();
        for (int now = 0, arrived = 0; arrived < jobs.size() || !waiting.isEmpty(); ) {
            long second = now;
            Optional<Integer> ended = running.stream()
                    .filter(job -> starts[job] + jobs.get(job).run() == second)
                    .findFirst();
            boolean arrives = arrived < jobs.size() && jobs.get(arrived).submit() == now;
            if (arrives) {
                starts[arrived] = book(used, jobs.get(arrived), now, machine);
                waiting.add(arrived++);
            } else if (ended.isPresent()) {
                running.remove(ended.get());
                mark(used, jobs.get(ended.get()), starts[ended.get()], -1);
                for (int job : waiting) {
                    mark(used, jobs.get(job), starts[job], -1);
                    starts[job] = book(used, jobs.get(job), now, machine);
                }
            } else {
                now++;
            }
            waiting.stream().filter(job -> starts[job] == second).forEach(running::add);
            waiting.removeAll(running);
        }
        return starts;
    }

    private static long book(int[] used, BatchJob job, int now, int machine) {
        int start = now;
        while (Arrays.stream(used, start, start + (int) job.estimate()).anyMatch(busy -> busy + job.size() > machine)) {
            start++;
        }
        mark(used, job, start, 1);
        return start;
    }

    private static void mark(int[] used, BatchJob job, long start, int sign) {
        for (long second = start; second < start + job.estimate(); second++) {
            used[(int) second] += sign * job.size();
        }
    }
}
