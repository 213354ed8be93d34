package org.favorgrid.software.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/** Debian's docker-registry on a free port. Several may serve one folder. */
final class LoopbackRegistry implements AutoCloseable {
    static final String LOGIN = "ada:pass:word";
    private static final String HTPASSWD = "ada:$2y$04$8RsiIX8UJXcutUvWT46YX.QoNUB9Bp0HBUXGPSKjcirD8org4EODO";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final String host;
    private final Process process;

    LoopbackRegistry(Path folder, boolean needsLogin) throws IOException {
        Path own = Files.createTempDirectory(folder, "registry");
        String settings = "version: 0.1\nhttp: {addr: '127.0.0.1:0'}\nstorage: {filesystem: {rootdirectory: '%s'}}\n"
                .formatted(folder.resolve("storage"));
        if (needsLogin) {
            settings += "auth: {htpasswd: {realm: test, path: '%s'}}\n"
                    .formatted(Files.writeString(own.resolve("users"), HTPASSWD));
        }
        Path log = own.resolve("log");
        process = new ProcessBuilder(
                        "docker-registry",
                        "serve",
                        Files.writeString(own.resolve("config.yml"), settings).toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        host = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> StringUtils.substringBetween(Files.readString(log), "listening on ", "\""),
                        Objects::nonNull);
    }

    /** Returns its reference. */
    String push(String repository, String tag, SampleImage image) throws Exception {
        for (byte[] blob : image.files().values()) {
            String place = send("POST", url(repository + "/blobs/uploads/"), "text/plain", new byte[0])
                    .headers()
                    .firstValue("Location")
                    .orElseThrow();
            send("PUT", place + "&digest=" + SampleImage.digest(blob), "application/octet-stream", blob);
        }
        return push(repository, tag, SampleImage.MANIFEST, image.manifest());
    }

    String push(String repository, String tag, String type, byte[] manifest) throws Exception {
        send("PUT", url(repository + "/manifests/" + tag), type, manifest);
        return host + "/" + repository + ":" + tag;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private String url(String path) {
        return "http://" + host + "/v2/" + path;
    }

    private static HttpResponse<String> send(String method, String url, String type, byte[] body) throws Exception {
        var response = HTTP.send(
                HttpRequest.newBuilder(URI.create(url))
                        .header("Content-Type", type)
                        .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isBetween(201, 202);
        return response;
    }
}
