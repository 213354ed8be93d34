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
import org.favorgrid.web.page.UsersPage;
import org.favorgrid.web.page.WorkerPage;
import org.favorgrid.web.page.WorkersPage;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.SnapshotCache;
import org.jspecify.annotations.Nullable;

/** The routes that only read. Each page is also served as JSON, under /api. */
final class PageRoutes {
    /** Pages that are kept ready for viewers, who all see the same. */
    private static final int MAX_KEPT = 128;

    private record Painted(LabSnapshot scene, Bytes body) {}

    private final SnapshotCache scenes;
    private final MetricHistory history;
    private final MemberDatabase register;
    private final LoginSessions sessions;
    private final PageRenderer painter;
    private final Map<String, Painted> painted = new LruMap<>(MAX_KEPT);
    private @Nullable PrometheusMetrics meters;

    PageRoutes(
            SnapshotCache scenes,
            MetricHistory history,
            MemberDatabase register,
            LoginSessions sessions,
            PageRenderer painter) {
        this.scenes = scenes;
        this.history = history;
        this.register = register;
        this.sessions = sessions;
        this.painter = painter;
    }

    void addTo(RoutesConfig routes) {
        routes.get("/", request -> show(request, "lab", (scene, query) -> LabPage.of(scene, history)));
        page(routes, "/lab", "lab", (scene, query) -> LabPage.of(scene, history));
        page(routes, "/grid", "grid", GridPage::of);
        page(routes, "/favors", "favors", (scene, query) -> FavorsPage.of(scene, query, history));
        page(routes, "/pools", "pools", (scene, query) -> PoolsPage.of(scene));
        page(routes, "/hosts", "hosts", WorkersPage::of);
        page(
                routes,
                "/hosts/{id}",
                "host",
                (scene, query) -> WorkerPage.of(scene, query.lastSegment())
                        .orElseThrow(
                                () -> new NotFoundResponse("The lab has no such host. It may have been removed.")));
        page(routes, "/jobs", "jobs", JobsPage::of);
        page(
                routes,
                "/jobs/{id}",
                "job",
                (scene, query) -> JobPage.of(scene, query.lastSegment())
                        .orElseThrow(
                                () -> new NotFoundResponse(
                                        "The peer knows no such job. It forgets those that have ended when it restarts; `favor status` still has them.")));
        page(routes, "/users", "users", (scene, query) -> UsersPage.of(scene, query, history));
        page(routes, "/history", "history", (scene, query) -> MetricsPage.of(query, history));
        page(routes, "/changes", "changes", (scene, query) -> {
            if (!scene.isForOperator()) {
                throw new ForbiddenResponse(LoginSessions.SIGN_IN);
            }
            return ChangesPage.of(register, query);
        });
        routes.get("/signin", request -> show(request, "signin", (scene, query) -> scene.lab()));
        routes.get(
                "/metrics",
                request -> request.contentType(PrometheusMetrics.TYPE).result(meters().scrape(scenes.scene(false))));
        routes.get("/healthz", request -> {
            scenes.view();
            request.result("ok\n");
        });
    }

    private void page(
            RoutesConfig routes, String path, String template, BiFunction<LabSnapshot, PageQuery, Object> page) {
        routes.get(path, request -> show(request, template, page));
        routes.get(PageRenderer.API + path, request -> show(request, template, page));
    }

    private void show(Context request, String template, BiFunction<LabSnapshot, PageQuery, Object> page)
            throws IOException {
        LabSnapshot scene = scenes.scene(sessions.find(request).isPresent());
        String address = request.path() + "?" + request.queryString();
        Optional<byte[]> ready = ready(address, scene);
        byte[] body = ready.orElseGet(() -> painter.paint(request, template, page.apply(scene, PageQuery.of(request))));
        if (ready.isEmpty() && !scene.isForOperator()) {
            keep(address, new Painted(scene, new Bytes(body)));
        }
        request.contentType(PageRenderer.wantsJson(request) ? PageRenderer.JSON : PageRenderer.HTML)
                .result(body);
    }

    private synchronized Optional<byte[]> ready(String address, LabSnapshot scene) {
        return Optional.ofNullable(painted.get(address))
                .filter(page -> page.scene().equals(scene))
                .map(page -> page.body().array());
    }

    private synchronized void keep(String address, Painted page) {
        painted.values().removeIf(old -> !old.scene().equals(page.scene()));
        painted.put(address, page);
    }

    /** Made at the first scrape, since most labs never have one. */
    private synchronized PrometheusMetrics meters() {
        if (meters == null) {
            meters = new PrometheusMetrics();
        }
        return meters;
    }
}
