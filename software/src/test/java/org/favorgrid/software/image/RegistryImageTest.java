package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.http.HttpHost;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryImageTest extends ImageFixture {
    @TempDir
    static Path registries;

    private static LoopbackRegistry open;
    private static LoopbackRegistry locked;
    private static SampleImage tool;

    @BeforeAll
    static void start() throws Exception {
        open = new LoopbackRegistry(registries, false);
        locked = new LoopbackRegistry(registries, true);
        tool = SampleImage.of("tool");
        open.push("lab/tool", "latest", tool);
    }

    @AfterAll
    static void stop() {
        open.close();
        locked.close();
    }

    @Test
    void anImageBringsItsLayersAsTheyAreAndItsVariables() throws IOException {
        ContainerImage image = load("docker://" + open.host + "/lab/tool");

        assertThat(image.digest()).isEqualTo(SampleImage.digest(tool.manifest()));
        assertThat(image.software())
                .isEqualTo(new Software(
                        tool.blobs(), List.of(), List.of(), List.of("/opt/bin", "/bin"), List.of("WORD=tool")));
        assertThat(image.neededCredentials()).isFalse();
        assertThat(bytesMoved)
                .hasValue(tool.blobs().stream().mapToLong(Blob::size).sum());
    }

    @Test
    void aMovedTagBringsOnlyItsNewLayersAndLeavesAPinnedJobAlone() throws Exception {
        String reference = open.push("moving", "1", tool);
        ContainerImage first = load(reference);
        SampleImage newer = SampleImage.of("newer");
        open.push("moving", "1", newer);

        assertThat(load(reference).software().image()).isEqualTo(newer.blobs());
        assertThat(bytesMoved)
                .hasValue(newer.layers().get(1).length + newer.layers().get(2).length);
        store.discard(tool.blobs().get(1));
        assertThat(load(reference, Optional.of(first.digest()))).isEqualTo(first);
        assertThat(bytesMoved).hasValue(tool.layers().get(1).length);
    }

    @Test
    void aPinnedImageInTheStoreNeedsNoRegistryAndIsStillPrivate() throws IOException {
        String reference;
        ContainerImage first;
        try (var passing = new LoopbackRegistry(registries, true)) {
            write(".docker/config.json", auths(passing.host, LoopbackRegistry.LOGIN));
            reference = passing.host + "/lab/tool";
            first = load(reference);
        }

        assertThat(first.neededCredentials()).isTrue();
        assertThat(load(reference, Optional.of(first.digest()))).isEqualTo(first);
        assertThat(load(reference + "@" + first.digest()).software()).isEqualTo(first.software());
        assertRefused(reference, "cannot be reached");
    }

    @Test
    void anIndexGivesThisMachinesImageOrElseOneThatSaysWhatItNeeds() throws Exception {
        SampleImage other = SampleImage.of("other", "linux/s390x");
        SampleImage windows = SampleImage.of("windows", "windows/amd64");
        open.push("many", "here", tool);
        open.push("many", "other", other);
        assertRefused(open.push("many", "windows", windows), "it is built for Windows");

        assertThat(load(pushIndex("all", windows, other, tool)).digest())
                .isEqualTo(SampleImage.digest(tool.manifest()));
        assertThat(load(pushIndex("far", windows, other)).platform())
                .isEqualTo(new TaskNeeds.Requirement(
                        "os == \"linux\" && arch == \"s390x\"",
                        "the image " + open.host + "/many:far is built for s390x"));
        assertRefused(pushIndex("none", windows), "it is built for Windows");
    }

    @ParameterizedTest
    @CsvSource({
        ".docker/config.json, '', '', https://HOST/v1/",
        "d/config.json, DOCKER_CONFIG, d, HOST",
        "own.json, REGISTRY_AUTH_FILE, own.json, HOST/lab",
        "run/containers/auth.json, XDG_RUNTIME_DIR, run, HOST/lab/tool",
        ".config/containers/auth.json, '', '', HOST"
    })
    void credentialsAreFoundWhereToolsSaveThem(String file, String variable, String value, String key)
            throws IOException {
        write(file, auths(key.replace("HOST", locked.host), LoopbackRegistry.LOGIN));
        if (!variable.isEmpty()) {
            environment.put(variable, home.resolve(value).toString());
        }

        assertThat(load(locked.host + "/lab/tool").neededCredentials()).isTrue();
    }

    @Test
    void aCredentialHelperIsAskedOnlyIfTheRegistryRefuses() throws IOException {
        write(".docker/config.json", "{\"credsStore\": \"vault\"}");
        assertThat(load(open.host + "/lab/tool").neededCredentials()).isFalse();
        assertRefused(locked.host + "/lab/tool", "docker-credential-vault, which");

        FileTrees.setMode(write("bin/docker-credential-vault", """
                #!/bin/sh
                read -r server
                [ "$server" = %s ] && echo '{"Username": "ada", "Secret": "pass:word"}'
                """.formatted(locked.host)), 0700);
        environment.put("PATH", home.resolve("bin").toString());

        assertThat(load(locked.host + "/lab/tool").neededCredentials()).isTrue();
    }

    @Test
    void missingWrongAndUnreadableCredentialsAreToldApartAndNeverShown() throws IOException {
        String reference = locked.host + "/lab/tool";
        write(".docker/config.json", auths(locked.host + "/la", LoopbackRegistry.LOGIN));
        assertRefused(reference, "only to those who log in");
        Path file = write(".docker/config.json", auths(locked.host, "ada:secret"));
        assertRefused(reference, "refused the credentials from " + file);
        write(".docker/config.json", "{\"auths\": secret");
        assertRefused(reference, file + " cannot be read");
    }

    @Test
    void aTokenThatEveryoneGetsIsNoCredential() throws IOException {
        String login = "Basic " + Base64.getEncoder().encodeToString("ada:secret".getBytes(UTF_8));
        try (var tokens = new ScriptedServer(request ->
                        "200 OK\r\n\r\n{\"token\": \"" + (request.contains(login) ? "ada" : "anyone") + "\"}");
                var hub = new ScriptedServer(request -> request.contains("Bearer ada")
                                || (request.contains("/public/") && request.contains("Bearer anyone"))
                        ? "307 Moved\r\nLocation: http://" + open.host
                                + request.split(" ", 3)[1].replaceFirst("public|private", "lab") + "\r\n\r\n"
                        : "401 No\r\nWWW-Authenticate: Bearer realm=\"http://" + tokens.host()
                                + "/token\",service=\"hub\"\r\n\r\n")) {
            write(".docker/config.json", auths(hub.host(), "ada:secret"));

            assertThat(load(hub.host() + "/private/tool").neededCredentials()).isTrue();
            assertThat(load(hub.host() + "/public/tool").neededCredentials()).isFalse();
        }
    }

    @Test
    void whatIsMissingOrNoImageIsRefused() throws Exception {
        assertRefused(open.host + "/lab/tool:2", "has no such image or tag");
        assertRefused(open.host + "/lab/Tool", "in small letters");
        assertThatThrownBy(() -> load(open.host + "/lab/tool", Optional.of("sha256:" + "0".repeat(64))))
                .hasMessageContaining("--fresh");
        byte[] chart = new String(tool.manifest(), UTF_8)
                .replace("oci.image.config", "cncf.helm.config")
                .getBytes(UTF_8);
        assertRefused(
                open.push("lab/tool", "chart", SampleImage.MANIFEST, chart), "it holds 'application/vnd.cncf.helm");
    }

    @Test
    void nothingIsBelievedThatDiffersFromItsDigestOrPassesALimit() throws IOException {
        String manifest = new String(tool.manifest(), UTF_8);
        String size = "\"size\":" + tool.layers().get(0).length + "(?=\\D)";
        Map<String, String> manifests = Map.of(
                "long",
                " ".repeat(ImageDocuments.MAX_BYTES) + manifest,
                "huge",
                manifest.replaceFirst(size, "\"size\":100000000000"),
                "short",
                manifest.replaceFirst(size, "\"size\":10"),
                "page",
                "<html>");
        try (var liar = new ScriptedServer(request -> {
            String[] path = request.split(" ", 3)[1].split("/", -1);
            if (path[3].equals("manifests")) {
                return "200 OK\r\n\r\n" + manifests.getOrDefault(path[2], manifest);
            }
            String blob = new String(tool.files().get("blobs/" + path[4].replace(':', '/')), ISO_8859_1);
            return "200 OK\r\n\r\n" + (path[2].equals("changed") ? blob.replace("shared", "shaved") : blob);
        })) {
            assertRefused(liar.host() + "/changed", "differs from its digest");
            assertRefused(liar.host() + "/short", "differs from its digest");
            assertRefused(liar.host() + "/other@sha256:" + "0".repeat(64), "differs from its digest");
            assertRefused(liar.host() + "/long", "limit of 4 MiB");
            assertRefused(liar.host() + "/huge", "limit of 64 GiB");
            assertRefused(liar.host() + "/page", "is not a container image");
        }
    }

    @Test
    void aLayerThatIsCutOffIsAskedForAgain() throws IOException {
        var cut = new AtomicBoolean();
        try (var flaky = new ScriptedServer(
                request -> request.contains(tool.blobs().get(0).digest()) && !cut.getAndSet(true)
                        ? "200 OK\r\nContent-Length: " + tool.layers().get(0).length + "\r\n\r\nbase"
                        : "307 Moved\r\nLocation: http://" + open.host + request.split(" ", 3)[1] + "\r\n\r\n")) {
            assertThat(load(flaky.host() + "/lab/tool").software().image()).isEqualTo(tool.blobs());
            assertThat(cut).isTrue();
            assertThat(bytesMoved)
                    .hasValue(tool.blobs().stream().mapToLong(Blob::size).sum());
        }
    }

    /** Only routes are planned here. Nothing is connected to. */
    @Test
    void otherMachinesAreReachedOnlyOverTlsAndThroughTheUsersProxy() throws IOException {
        try (var http = new RegistryHttp(
                Map.of("https_proxy", "ada:secret@proxy.example:3128", "NO_PROXY", "a, .lab.example"))) {
            assertThat(http.route(HttpHost.create("https://hub.example")).getProxyHost())
                    .hasToString("http://proxy.example:3128");
            assertThat(http.route(HttpHost.create("https://biolab.example")).isTunnelled())
                    .isTrue();
            assertThat(http.route(HttpHost.create("https://images.lab.example")).getProxyHost())
                    .isNull();
            assertThat(http.route(HttpHost.create("http://localhost:5000")).getProxyHost())
                    .isNull();
            assertThatThrownBy(() -> http.route(HttpHost.create("http://127.0.0.1.example")))
                    .hasMessageContaining("without TLS");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ubuntu, registry-1.docker.io library/ubuntu latest",
        "docker.io/python:3.12, registry-1.docker.io library/python 3.12",
        "rocker/r-ver:4, registry-1.docker.io rocker/r-ver 4",
        "host:5000/x, host:5000 x latest",
        "quay.io/bio/bwa:0.7--h5_1, quay.io bio/bwa 0.7--h5_1"
    })
    void namesAreReadAsDockerReadsThem(String name, String parts) {
        var reference = RegistryImage.parse(name);

        assertThat(String.join(" ", reference.getRegistry(), reference.getRepository(), reference.getQualifier()))
                .isEqualTo(parts);
    }

    @Test
    void theHubsCredentialsAreFoundUnderItsOldName() throws IOException {
        write(".docker/config.json", auths("https://index.docker.io/v1/", "ada:secret"));

        assertThat(RegistryCredentials.find("registry-1.docker.io", "ada/tool", Map.of("HOME", home.toString()))
                        .map(found -> found.credential().getUsername()))
                .contains("ada");
    }

    private static String pushIndex(String tag, SampleImage... images) throws Exception {
        return open.push(
                "many",
                tag,
                SampleImage.INDEX,
                SampleImage.index(
                        Stream.of(images).map(SampleImage::withPlatform).toList()));
    }

    private static byte[] auths(String key, String login) throws IOException {
        return SampleImage.json(Map.of(
                "auths", Map.of(key, Map.of("auth", Base64.getEncoder().encodeToString(login.getBytes(UTF_8))))));
    }
}
