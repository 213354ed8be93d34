package org.favorgrid.web;

import static java.util.Objects.requireNonNull;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Properties;

/** Serves the pages' style sheet, script and icon from the jar. */
final class StaticAssets {
    private final byte[] style = join(webJar("uplot", "dist/uPlot.min.css"), "pages.css");
    private final byte[] script = join(
            webJar("htmx.org", "dist/htmx.min.js"), webJar("uplot", "dist/uPlot.iife.min.js"), "charts.js", "live.js");
    private final byte[] icon = join("icon.svg");

    /** It changes with their content, so browsers may keep them for ever. */
    String version() {
        return Integer.toHexString(Arrays.deepHashCode(new byte[][] {style, script, icon}));
    }

    void addTo(RoutesConfig routes) {
        routes.get("/assets/pages.css", request -> send(request, "text/css; charset=utf-8", style));
        routes.get("/assets/pages.js", request -> send(request, "text/javascript; charset=utf-8", script));
        routes.get("/assets/icon.svg", request -> send(request, "image/svg+xml", icon));
    }

    private static void send(Context request, String type, byte[] content) {
        request.header("Cache-Control", "max-age=31536000, immutable")
                .contentType(type)
                .result(content);
    }

    private static String webJar(String name, String file) {
        var pom = new Properties();
        try {
            pom.load(new ByteArrayInputStream(join("/META-INF/maven/org.webjars.npm/" + name + "/pom.properties")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return "/META-INF/resources/webjars/" + name + "/" + pom.getProperty("version") + "/" + file;
    }

    private static byte[] join(String... resources) {
        var all = new ByteArrayOutputStream();
        for (String resource : resources) {
            try (InputStream in = requireNonNull(StaticAssets.class.getResourceAsStream(resource), resource)) {
                in.transferTo(all);
                all.write('\n');
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return all.toByteArray();
    }
}
