package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.peer.view.SavedJob;
import org.favorgrid.store.Json;
import org.favorgrid.transport.link.LinkServer;

/** Keeps the queue's holds, priorities and recent use in the member database, and answers {@link QueueRequests}. */
final class QueueService {
    private static final int MAX_REQUEST_BYTES = 8192;

    private final PeerCore core;
    private final MemberDatabase database;
    private final List<Supplier<List<QueuedJob>>> moreJobs = new CopyOnWriteArrayList<>();
    private Map<String, Double> useSaved = Map.of();

    /** Gives the core what was saved. The peer's thread must not have started. */
    QueueService(PeerCore core, MemberDatabase database, TimeRules rules) {
        this.core = core;
        this.database = database;
        long now = EventLoop.now();
        core.timeRules(rules, now);
        database.change(tables -> {
            core.queue().open(tables.queue().jobs(), now);
            tables.queue().restore(core.recentUse(), now);
        });
    }

    void answerAt(LinkServer server, PeerHandle peer, Function<String, OperatorActions> operators) {
        var actions = new QueueActions(peer);
        server.offer(QueueRequests.CHANGE, (user, request, answer) -> {
            QueueRequests.Change asked = read(request);
            answer.write(actions.byUser(user, asked.job(), asked.change()).getBytes(UTF_8));
        });
        server.offerToOperator(QueueRequests.CHANGE, (lab, request, answer) -> {
            QueueRequests.Change asked = read(request);
            answer.write(actions.byOperator(operators.apply(asked.who()), asked.job(), asked.change())
                    .getBytes(UTF_8));
        });
        server.offerToOperator(
                QueueRequests.LIST,
                (lab, request, answer) -> answer.write(Json.line(list(peer)).getBytes(UTF_8)));
    }

    void listAlso(Supplier<List<QueuedJob>> jobs) {
        moreJobs.add(jobs);
    }

    /** Call it on the peer's thread, before anyone is told of a change. */
    void saveControls() {
        List<SavedJob> changes = core.queue().takeChanges();
        if (!changes.isEmpty()) {
            database.change(tables -> changes.forEach(tables.queue()::save));
        }
    }

    /** Call it on the peer's thread. */
    void saveRecentUse() {
        Map<String, Double> use = core.recentUse().all(EventLoop.now());
        if (!use.equals(useSaved)) {
            database.change(tables -> tables.queue().replaceRecentUse(use, System.currentTimeMillis()));
            useSaved = use;
        }
    }

    private List<QueuedJob> list(PeerHandle peer) throws IOException {
        Map<List<String>, QueuedJob> jobs = new LinkedHashMap<>();
        Stream.concat(
                        peer.ask(asked -> asked.queue().list()).stream(),
                        moreJobs.stream().flatMap(more -> more.get().stream()))
                .forEach(job -> jobs.putIfAbsent(List.of(job.lab(), job.user(), job.id()), job));
        return List.copyOf(jobs.values());
    }

    private static QueueRequests.Change read(InputStream request) throws IOException {
        String text = new String(request.readNBytes(MAX_REQUEST_BYTES), UTF_8);
        try {
            return Optional.ofNullable(Json.read(text, QueueRequests.Change.class))
                    .orElseThrow(IOException::new);
        } catch (IOException e) {
            throw new FavorException("the peer does not understand the request. Use the same version of FavorGrid.", e);
        }
    }
}
