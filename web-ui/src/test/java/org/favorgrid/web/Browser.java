package org.favorgrid.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Someone's browser, with its own cookies. It follows no redirect. */
final class Browser {
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .cookieHandler(new CookieManager())
            .build();
    private final URI site;

    Browser(URI site) {
        this.site = site;
    }

    HttpResponse<String> get(String path, String... headers) throws Exception {
        return send(HttpRequest.newBuilder(site.resolve(path)), headers);
    }

    HttpResponse<String> post(String path, Map<String, String> form, String... headers) throws Exception {
        String body = form.entrySet().stream()
                .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
        return send(
                HttpRequest.newBuilder(site.resolve(path))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(body)),
                headers);
    }

    /** Sends a form with the key that the pages gave this browser, and returns the page that follows. */
    String submit(String action, Map<String, String> fields) throws Exception {
        Map<String, String> form = new HashMap<>(fields);
        form.put("key", formKey());
        return get(post("/do/" + action, form).headers().firstValue("Location").orElseThrow())
                .body();
    }

    String formKey() throws Exception {
        return Pattern.compile("name=\"key\" value=\"([^\"]+)")
                .matcher(get("/signin").body())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    JsonNode json(String path, String... headers) throws Exception {
        return new ObjectMapper().readTree(get("/api" + path, headers).body());
    }

    private HttpResponse<String> send(HttpRequest.Builder request, String... headers) throws Exception {
        return client.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
