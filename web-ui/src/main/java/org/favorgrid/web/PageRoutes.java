package org.favorgrid.web;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.web.access.LoginSessions;
import org.favorgrid.web.history.LedgerReader;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.PrometheusMetrics;
import org.favorgrid.web.page.ChangesPage;
import org.favorgrid.web.page.FavorsPage;
import org.favorgrid.web.page.GridPage;
import org.favorgrid.web.page.JobPage;
import org.favorgrid.web.page.JobsPage;
import org.favorgrid.web.page.LabPage;
import org.favorgrid.web.page.MetricsPage;
import org.favorgrid.web.page.PageQuery;
import org.favorgrid.web.page.PoolsPage;
import org.favorgrid.web.page.UsagePage;
import org.favorgrid.web.page.UsersPage;
import org.favorgrid.web.page.WorkerPage;
import org.favorgrid.web.page.WorkersPage;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.SnapshotCache;
import org.jspecify.annotations.Nullable;

/** The routes that only read. Each page is also served as JSON, under /api. */
final class PageRoutes {
    /** The most rendered pages that are cached for viewers, who all see the same. */
    private static final int MAX_KEPT = 128;

    private record Rendered(LabSnapshot snapshot, Bytes body) {}

    private final SnapshotCache snapshots;
    private final MetricHistory history;
    private final LedgerReader ledger;
    private final MemberDatabase database;
    private final LoginSessions sessions;
    private final ResponseRenderer renderer;
    private final Map<String, Rendered> rendered = new LruMap<>(MAX_KEPT);
    private @Nullable PrometheusMetrics meters;

    PageRoutes(
            SnapshotCache snapshots,
            MetricHistory history,
            LedgerReader ledger,
            MemberDatabase database,
            LoginSessions sessions,
            ResponseRenderer renderer) {
        this.snapshots = snapshots;
        this.history = history;
        this.ledger = ledger;
        this.database = database;
        this.sessions = sessions;
        this.renderer = renderer;
    }

    void addTo(RoutesConfig routes) {
        routes.get("/", request -> show(request, "lab", (snapshot, query) -> LabPage.of(snapshot, history)));
        page(routes, "/lab", "lab", (snapshot, query) -> LabPage.of(snapshot, history));
        page(routes, "/grid", "grid", GridPage::of);
        page(routes, "/favors", "favors", (snapshot, query) -> FavorsPage.of(snapshot, query, history, ledger));
        page(routes, "/pools", "pools", (snapshot, query) -> PoolsPage.of(snapshot));
        page(routes, "/hosts", "workers", WorkersPage::of);
        page(
                routes,
                "/hosts/{id}",
                "worker",
                (snapshot, query) -> WorkerPage.of(snapshot, query.lastSegment())
                        .orElseThrow(
                                () -> new NotFoundResponse("The lab has no such host. It may have been removed.")));
        page(routes, "/jobs", "jobs", JobsPage::of);
        page(
                routes,
                "/jobs/{id}",
                "job",
                (snapshot, query) -> JobPage.of(snapshot, query.lastSegment())
                        .orElseThrow(
                                () -> new NotFoundResponse(
                                        "The peer knows no such job. It forgets those that have ended when it restarts; `favor status` still has them.")));
        page(routes, "/users", "users", (snapshot, query) -> UsersPage.of(snapshot, query, history));
        page(routes, "/usage", "usage", (snapshot, query) -> UsagePage.of(snapshot, query, ledger));
        page(routes, "/history", "history", (snapshot, query) -> MetricsPage.of(query, history));
        page(routes, "/changes", "changes", (snapshot, query) -> {
            if (!snapshot.isForOperator()) {
                throw new ForbiddenResponse(LoginSessions.SIGN_IN);
            }
            return ChangesPage.of(database, query);
        });
        routes.get("/signin", request -> show(request, "signin", (snapshot, query) -> snapshot.lab()));
        routes.get(
                "/metrics",
                request ->
                        request.contentType(PrometheusMetrics.TYPE).result(meters().scrape(snapshots.snapshot(false))));
        routes.get("/healthz", request -> {
            snapshots.view();
            request.result("ok\n");
        });
    }

    private void page(
            RoutesConfig routes, String path, String template, BiFunction<LabSnapshot, PageQuery, Object> page) {
        routes.get(path, request -> show(request, template, page));
        routes.get(ResponseRenderer.API + path, request -> show(request, template, page));
    }

    private void show(Context request, String template, BiFunction<LabSnapshot, PageQuery, Object> page)
            throws IOException {
        LabSnapshot snapshot = snapshots.snapshot(sessions.find(request).isPresent());
        String address = request.path() + "?" + request.queryString();
        Optional<byte[]> ready = ready(address, snapshot);
        byte[] body =
                ready.orElseGet(() -> renderer.render(request, template, page.apply(snapshot, PageQuery.of(request))));
        if (ready.isEmpty() && !snapshot.isForOperator()) {
            keep(address, new Rendered(snapshot, new Bytes(body)));
        }
        request.contentType(ResponseRenderer.wantsJson(request) ? ResponseRenderer.JSON : ResponseRenderer.HTML)
                .result(body);
    }

    private synchronized Optional<byte[]> ready(String address, LabSnapshot snapshot) {
        return Optional.ofNullable(rendered.get(address))
                .filter(page -> page.snapshot().equals(snapshot))
                .map(page -> page.body().array());
    }

    private synchronized void keep(String address, Rendered page) {
        rendered.values().removeIf(old -> !old.snapshot().equals(page.snapshot()));
        rendered.put(address, page);
    }

    /** Made at the first scrape, since most labs never have one. */
    private synchronized PrometheusMetrics meters() {
        if (meters == null) {
            meters = new PrometheusMetrics();
        }
        return meters;
    }
}
