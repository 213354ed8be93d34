package org.favorgrid.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.web.access.LoginSession;
import org.favorgrid.web.access.LoginSessions;
import org.favorgrid.web.access.RequestGuard;
import org.favorgrid.web.page.ErrorPage;
import org.favorgrid.web.page.PageJson;
import org.favorgrid.web.page.PageQuery;
import org.favorgrid.web.page.TemplateContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renders a page's record as HTML or JSON, and a failure as an error page. */
final class ResponseRenderer {
    static final String API = "/api";
    static final String HTML = "text/html; charset=utf-8";
    static final String JSON = "application/json";

    private static final Logger LOG = LoggerFactory.getLogger(ResponseRenderer.class);

    private final String lab;
    private final TemplateEngine templates;
    private final String assets;
    private final LoginSessions sessions;

    ResponseRenderer(String lab, TemplateEngine templates, String assets, LoginSessions sessions) {
        this.lab = lab;
        this.templates = templates;
        this.assets = assets;
        this.sessions = sessions;
    }

    static boolean wantsJson(Context request) {
        return request.path().startsWith(API + "/");
    }

    byte[] render(Context request, String template, Object page) {
        if (wantsJson(request)) {
            return PageJson.of(page).getBytes(UTF_8);
        }
        Optional<LoginSession> session = sessions.find(request);
        // A refresh shows only the part of the page that is live, so it would lose the notice.
        Optional<LoginSession.Notice> notice =
                request.header("HX-Request") == null ? session.flatMap(LoginSession::takeNotice) : Optional.empty();
        var out = new StringOutput();
        templates.render(
                template + ".jte",
                Map.of(
                        "frame",
                        new TemplateContext(
                                lab, assets, PageQuery.of(request), RequestGuard.isPrivate(request), session, notice),
                        "page",
                        page),
                out);
        return out.toString().getBytes(UTF_8);
    }

    /** After all other routes. */
    void addErrorsTo(RoutesConfig routes) {
        routes.get("/*", request -> fail(request, 404, "There is no page at this address."));
        routes.exception(
                HttpResponseException.class,
                (refusal, request) -> fail(request, refusal.getStatus(), String.valueOf(refusal.getMessage())));
        routes.exception(IOException.class, (failure, request) -> fail(request, 503, "The peer does not answer."));
        routes.exception(Exception.class, (failure, request) -> {
            LOG.error("cannot serve {}", Texts.brief(request.path(), 200), failure);
            fail(request, 500, "This page could not be made. The peer's log says why.");
        });
    }

    private void fail(Context request, int status, String message) {
        request.status(status);
        if (status == HttpStatus.MISDIRECTED_REQUEST.getCode()) {
            // Another site may be reading this, and learns nothing of the lab.
            request.contentType("text/plain").result(message);
            return;
        }
        request.contentType(wantsJson(request) ? JSON : HTML)
                .result(render(
                        request,
                        "error",
                        new ErrorPage(HttpStatus.forStatus(status).getMessage(), message)));
    }
}
