package org.favorgrid.web;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.web.access.JobLinks;
import org.favorgrid.web.access.LoginSessions;
import org.favorgrid.web.access.RequestGuard;
import org.favorgrid.web.access.Viewer;
import org.favorgrid.web.history.LedgerReader;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.PrometheusMetrics;
import org.favorgrid.web.page.ChangesPage;
import org.favorgrid.web.page.FavorsPage;
import org.favorgrid.web.page.GridPage;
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

    /** Makes a page's record. */
    private interface Page {
        Object of(LabSnapshot snapshot, PageQuery query) throws IOException;
    }

    private final SnapshotCache snapshots;
    private final JobDirectory jobs;
    private final MetricHistory history;
    private final LedgerReader ledger;
    private final MemberDatabase database;
    private final LoginSessions sessions;
    private final ResponseRenderer renderer;
    private final Map<String, Rendered> rendered = new LruMap<>(MAX_KEPT);
    private @Nullable PrometheusMetrics meters;

    PageRoutes(
            SnapshotCache snapshots,
            JobDirectory jobs,
            MetricHistory history,
            LedgerReader ledger,
            MemberDatabase database,
            LoginSessions sessions,
            ResponseRenderer renderer) {
        this.snapshots = snapshots;
        this.jobs = jobs;
        this.history = history;
        this.ledger = ledger;
        this.database = database;
        this.sessions = sessions;
        this.renderer = renderer;
    }

    void addTo(RoutesConfig routes) {
        routes.get("/", request -> show(request, "lab", (snapshot, query) -> LabPage.of(snapshot, query, history)));
        page(routes, "/lab", "lab", (snapshot, query) -> LabPage.of(snapshot, query, history));
        page(routes, "/grid", "grid", GridPage::of);
        page(routes, "/favors", "favors", (snapshot, query) -> FavorsPage.of(snapshot, query, history, ledger));
        page(routes, "/pools", "pools", PoolsPage::of);
        page(routes, "/hosts", "workers", WorkersPage::of);
        page(
                routes,
                "/hosts/{id}",
                "worker",
                (snapshot, query) -> WorkerPage.of(snapshot, query.lastSegment())
                        .orElseThrow(
                                () -> new NotFoundResponse("The lab has no such host. It may have been removed.")));
        page(routes, "/jobs", "jobs", JobsPage::of);
        for (String path : List.of("/jobs/{id}", ResponseRenderer.API + "/jobs/{id}")) {
            routes.get(
                    path,
                    request -> show(
                            request,
                            "job",
                            (snapshot, query) -> jobs.page(snapshot, query, JobLinks.secretIn(request))));
        }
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
                request -> request.contentType(PrometheusMetrics.TYPE)
                        .result(meters().scrape(snapshots.snapshot(Viewer.ANYONE))));
        routes.get("/healthz", request -> {
            snapshots.view();
            request.result("ok\n");
        });
    }

    private void page(RoutesConfig routes, String path, String template, Page page) {
        routes.get(path, request -> show(request, template, page));
        routes.get(ResponseRenderer.API + path, request -> show(request, template, page));
    }

    private void show(Context request, String template, Page page) throws IOException {
        Viewer viewer = sessions.viewerOf(request);
        LabSnapshot snapshot = snapshots.snapshot(viewer);
        // A page for a session or a link must never be served to anyone else.
        boolean shared = request.header("Authorization") == null && viewer.equals(Viewer.ANYONE);
        String address = RequestGuard.isPrivate(request) + request.path() + "?" + request.queryString();
        Optional<byte[]> ready = shared ? ready(address, snapshot) : Optional.empty();
        byte[] body = ready.isPresent()
                ? ready.get()
                : renderer.render(request, template, page.of(snapshot, PageQuery.of(request)));
        if (ready.isEmpty() && shared) {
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
