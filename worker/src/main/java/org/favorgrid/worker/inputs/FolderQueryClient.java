package org.favorgrid.worker.inputs;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.transport.link.Link;

/**
 * Asks brokers about their job folders. It repeats each query until it is answered, since a broken link loses messages.
 */
final class FolderQueryClient {
    private static final long FIRST_REPEAT_MILLIS = 2000;
    private static final long LAST_REPEAT_MILLIS = 8000;

    private record Key(JobId job, long id) {}

    private final WorkerId self;
    private final Supplier<Optional<Link>> link;
    private final Map<Key, BlockingQueue<FolderQuery.Answer>> asked = new ConcurrentHashMap<>();

    /** From the clock, so that an answer meant for this worker before it restarted fits no question. */
    private final AtomicLong lastId = new AtomicLong(System.currentTimeMillis() << 20);

    FolderQueryClient(WorkerId self, Supplier<Optional<Link>> link) {
        this.self = self;
        this.link = link;
    }

    FolderQuery.Answer ask(JobId job, FolderQuery query, long patienceMillis) throws IOException {
        var key = new Key(job, lastId.incrementAndGet());
        BlockingQueue<FolderQuery.Answer> answers = new LinkedBlockingQueue<>(4);
        asked.put(key, answers);
        try {
            long giveUp = EventLoop.now() + patienceMillis;
            for (long pause = FIRST_REPEAT_MILLIS;
                    EventLoop.now() < giveUp;
                    pause = Math.min(LAST_REPEAT_MILLIS, 2 * pause)) {
                link.get()
                        .ifPresent(open -> open.send(
                                List.of(new Message.FromWorker(job, self, new WorkerReport.Ask(key.id(), query)))));
                FolderQuery.Answer answer = answers.poll(pause, TimeUnit.MILLISECONDS);
                while (FolderQuery.Answer.PENDING.equals(answer)) {
                    giveUp = EventLoop.now() + patienceMillis;
                    answer = answers.poll(pause, TimeUnit.MILLISECONDS);
                }
                if (answer != null) {
                    if (!answer.error().isEmpty()) {
                        throw new IOException(Texts.brief(answer.error(), 500));
                    }
                    return answer;
                }
            }
            throw new IOException("the task needed a file, and its broker stayed out of reach for "
                    + Texts.roundDuration(patienceMillis));
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped while waiting for a file");
        } finally {
            asked.remove(key);
        }
    }

    void answered(JobId job, BrokerInstruction.Reply reply) {
        BlockingQueue<FolderQuery.Answer> answers = asked.get(new Key(job, reply.id()));
        if (answers != null) {
            answers.offer(reply.answer());
        }
    }
}
