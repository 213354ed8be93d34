package org.favorgrid.broker.stream.flow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.WorkerId;
import org.junit.jupiter.api.Test;

class ItemFlowTest {
    private static final WorkerId OAK = new WorkerId(new LabId("a".repeat(32)), "oak");
    private static final int ANY = Integer.MAX_VALUE;

    private ItemFlow flow = pipeline(0, ANY);
    private StreamForecast forecast = new StreamForecast(flow, 0);
    private long now;
    private long ids;
    private long serials;

    @Test
    void theOldestItemGoesFirstWhateverItsStage() {
        use(30_000, ANY, ANY);
        StreamItem older = arrive();
        StreamItem newer = arrive();
        assertThat(flow.next()).contains(older);

        finish(older, 10);

        assertThat(started()).containsExactly(older, newer);
        assertThat(flow.task(older)).isLessThan(flow.task(newer));
    }

    @Test
    void aStageRunsNoMoreThanItsJobs() {
        use(0, 2);
        List<StreamItem> items = List.of(arrive(), arrive(), arrive());

        assertThat(started()).isEqualTo(items.subList(0, 2));
        finish(items.get(1), 10);
        assertThat(started()).containsExactly(items.get(2));
    }

    @Test
    void aStuckStageHoldsBackThoseBeforeItAndThenTheSource() {
        use(0, ANY, ANY, 1);
        for (int round = 0; round < 1000; round++) {
            while (flow.hasRoomForNew(ids + 1)) {
                arrive();
            }
            started().stream().filter(item -> item.stage() < 2).forEach(item -> finish(item, 1));
        }

        assertThat(ids).isBetween(3L * StageQueue.AHEAD, 5L * StageQueue.AHEAD);
        assertThat(flow.hasRoomForNew(ids + 1)).isFalse();
    }

    @Test
    void aStageGetsMoreTasksAsMoreOfThemRun() {
        use(0, ANY);
        int running = 0;
        for (int round = 0; round < 200; round++) {
            while (flow.hasRoomForNew(ids + 1)) {
                arrive();
            }
            List<StreamItem> more = started();
            more.forEach(this::begin);
            running += more.size();
        }

        assertThat(running).isGreaterThan(5000);
    }

    @Test
    void itemsThatShareAPathGoOneAfterTheOtherAndHoldUpNoOther() {
        use(0, ANY, ANY);
        StreamItem first = arrive("a.png", "small/a");
        StreamItem second = arrive("a.jpg", "small/a");
        StreamItem other = arrive("b.png", "small/b");

        assertThat(started()).containsExactly(first, other);
        finish(first, 10);
        assertThat(started()).containsExactly(first);
        flow.remove(first);
        assertThat(started()).containsExactly(second);
    }

    @Test
    void olderItemsLeaveBeforeTaskNumbersStartAgain() {
        use(0, ANY, ANY, ANY);
        ids = (Integer.MAX_VALUE - 1) / 3 - 1;
        StreamItem last = arrive();
        for (int stage = 0; stage < 3; stage++) {
            assertThat(flow.hasRoomForNew(ids + 1)).isFalse();
            assertThat(flow.task(last)).isGreaterThan(Integer.MAX_VALUE - 5);
            finish(started().get(0), 1);
        }

        assertThat(flow.hasRoomForNew(ids + 1)).isTrue();
        assertThat(flow.task(arrive())).isEqualTo(1);
    }

    @Test
    void aMissIsCountedOnceAtTheStageWhereTheDeadlinePassed() {
        use(1000, ANY, ANY, ANY);
        StreamItem item = arrive();
        finish(started().get(0), 600);
        started();
        now += 500;

        assertThat(flow.newlyLate(now)).containsExactly(item);
        finish(item, 100);
        finish(started().get(0), 300);

        StreamStats figures = review(0);
        assertThat(figures.stages()).extracting(StreamStats.Row::misses).containsExactly(0L, 1L, 0L);
        assertThat(figures.stages()).extracting(row -> row.latency().p99()).containsExactly(600L, 600L, 300L);
        assertThat(figures.whole().misses()).isEqualTo(1);
        assertThat(figures.whole().latency().p50()).isEqualTo(1500);
    }

    @Test
    void theSlotsThatItAsksForDoMeetTheDeadline() {
        // Ten items a second, of a second each.
        StreamStats starved = serve(6, ANY, 10_000);
        assertThat(starved.whole().limit()).isEqualTo(StreamStats.Limit.SLOTS);
        assertThat(starved.whole().misses()).isPositive();
        assertThat(starved.whole().moreSlots()).isBetween(4, 14);

        StreamStats mended = serve(6 + starved.whole().moreSlots(), ANY, 10_000);
        assertThat(mended.whole().misses()).isZero();
        assertThat(mended.advice()).isEmpty();
    }

    @Test
    void itSaysWhenSlotsWouldNotHelp() {
        assertThat(serve(50, 6, 10_000).advice()).contains("stage s0 is held back by its `jobs`");
        assertThat(serve(50, ANY, 900).advice()).startsWith("no number of slots");
    }

    @Test
    void warmSlotsFollowTheRateOfArrivals() {
        serve(50, ANY, 10_000);
        var deadlines = new FlowDeadlines(flow, forecast, List.of(0));
        assertThat(deadlines.warmSlots()).isBetween(12, 20);

        now += 120_000;
        review(0);
        assertThat(deadlines.warmSlots()).isEqualTo(2);
    }

    @Test
    void anItemIsAtRiskWhenItsAttemptIsOverdueAndItsTimeRunsShort() {
        use(20_000, 2);
        arrive();
        finish(started().get(0), 1000);
        long arrived = now;
        int task = flow.task(arrive());
        started();
        var deadlines = new FlowDeadlines(flow, forecast, List.of(0));

        assertThat(deadlines.riskAt(task, arrived)).isEqualTo(arrived + 10_000);
        assertThat(deadlines.riskAt(task, arrived + 15_000)).isBetween(arrived + 16_001, arrived + 18_000);

        // The replica takes the stage's other place.
        deadlines.replicated(task);
        arrive();
        assertThat(deadlines.riskAt(task, arrived)).isEqualTo(Long.MAX_VALUE);
        assertThat(started()).isEmpty();
    }

    @Property(seed = "9", tries = 15)
    void everyItemPassesEachStageOnceInAnyOrderOfEvents(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int stages) {
        var random = new Random(seed);
        int[] jobs = random.ints(stages, 1, 60).toArray();
        use(0, jobs);
        ids = 0;
        List<StreamItem> out = new ArrayList<>();
        Set<Integer> tasks = new HashSet<>();
        long failed = 0;
        while (ids < 300 || !flow.isEmpty()) {
            while (ids < 300 && flow.hasRoomForNew(ids + 1) && (out.isEmpty() || random.nextBoolean())) {
                arrive("p" + random.nextInt(40), "q" + random.nextInt(40));
            }
            for (StreamItem item : started()) {
                assertThat(tasks.add(flow.task(item))).isTrue();
                out.add(item);
                assertThat(out.stream()
                                .filter(other -> other.stage() == item.stage())
                                .count())
                        .isLessThanOrEqualTo(jobs[item.stage()]);
            }
            assertThat(out.stream().flatMap(item -> item.claims.stream()))
                    .isNotEmpty()
                    .doesNotHaveDuplicates();
            StreamItem item = out.remove(random.nextInt(out.size()));
            if (random.nextInt(20) == 0) {
                flow.remove(item);
                failed++;
            } else {
                finish(item, 1);
            }
        }
        assertThat(review(0).whole())
                .matches(all -> all.backlog() == 0 && all.running() == 0)
                .extracting(StreamStats.Row::done)
                .isEqualTo(300 - failed);
    }

    /** Half a minute of ten items a second, each of which takes a second. */
    private StreamStats serve(int slots, int jobs, long deadline) {
        use(deadline, jobs);
        Queue<Long> outside = new ArrayDeque<>();
        Queue<StreamItem> waiting = new ArrayDeque<>();
        Map<StreamItem, Long> ends = new LinkedHashMap<>();
        for (long end = now + 30_000; now < end; now += 100) {
            ends.entrySet()
                    .removeIf(running -> running.getValue() <= now && !flow.advance(running.getKey(), OAK, 1000, now));
            outside.add(now);
            while (!outside.isEmpty() && flow.hasRoomForNew(ids + 1)) {
                long arrived = outside.remove();
                flow.add(new StreamItem(++ids, 0, Set.of(), arrived, arrived, false));
            }
            waiting.addAll(started());
            while (ends.size() < slots && !waiting.isEmpty()) {
                begin(waiting.element());
                ends.put(waiting.remove(), now + 1000);
            }
            if (now % 1000 == 0) {
                review(outside.size());
            }
        }
        return review(outside.size());
    }

    private static ItemFlow pipeline(long deadline, int... jobs) {
        return new ItemFlow(
                IntStream.range(0, jobs.length)
                        .mapToObj(at -> new ItemFlow.Stage("s" + at, jobs[at]))
                        .toList(),
                deadline,
                StreamStats.NONE);
    }

    private void use(long deadline, int... jobs) {
        flow = pipeline(deadline, jobs);
        forecast = new StreamForecast(flow, now);
    }

    private StreamItem arrive(String... paths) {
        var item = new StreamItem(++ids, 0, Set.of(paths), now, now, false);
        flow.add(item);
        return item;
    }

    private List<StreamItem> started() {
        return Stream.generate(flow::next)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
    }

    private void begin(StreamItem item) {
        flow.began(new AttemptId(flow.task(item), 0, ++serials));
    }

    private void finish(StreamItem item, long millis) {
        now += millis;
        flow.advance(item, OAK, millis, now);
    }

    private StreamStats review(long outside) {
        forecast.review(outside, now);
        return forecast.figures(outside);
    }
}
