package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.tools.jib.api.Credential;
import com.google.cloud.tools.jib.registry.credentials.CredentialHelperUnhandledServerUrlException;
import com.google.cloud.tools.jib.registry.credentials.CredentialRetrievalException;
import com.google.cloud.tools.jib.registry.credentials.DockerCredentialHelper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.store.Json;

/**
 * Finds what {@code docker login}, {@code podman login} or {@code apptainer registry login} has saved for a repository. Jib's own
 * search knows neither the user's PATH nor Podman's entries for one namespace.
 */
final class RegistryCredentials {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final String HUB = "docker.io";

    /** Docker saves the Hub's credentials under this name. */
    private static final String HUB_SERVER = "https://index.docker.io/v1/";

    record Found(Credential credential, Path file) {}

    private RegistryCredentials() {}

    static Optional<Found> find(String registry, String repository, Map<String, String> environment) {
        for (Path file : files(environment)) {
            JsonNode settings = read(file);
            String host = scope(registry);
            String helper = entry(settings.path("credHelpers"), host)
                    .orElse(settings.path("credsStore"))
                    .asText("");
            Optional<Credential> credential = ask(helper, host.equals(HUB) ? HUB_SERVER : host, file, environment)
                    .or(() -> entry(settings.path("auths"), host + "/" + repository)
                            .flatMap(entry -> saved(entry, file)));
            if (credential.isPresent()) {
                return Optional.of(new Found(credential.get(), file));
            }
        }
        return Optional.empty();
    }

    private static List<Path> files(Map<String, String> environment) {
        Optional<Path> home = path(environment, "HOME");
        return Stream.of(
                        path(environment, "REGISTRY_AUTH_FILE"),
                        path(environment, "DOCKER_CONFIG")
                                .or(() -> home.map(folder -> folder.resolve(".docker")))
                                .map(folder -> folder.resolve("config.json")),
                        path(environment, "XDG_RUNTIME_DIR").map(folder -> folder.resolve("containers/auth.json")),
                        path(environment, "XDG_CONFIG_HOME")
                                .or(() -> home.map(folder -> folder.resolve(".config")))
                                .map(folder -> folder.resolve("containers/auth.json")),
                        home.map(folder -> folder.resolve(".apptainer/docker-config.json")))
                .flatMap(Optional::stream)
                .filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0)
                .toList();
    }

    private static Optional<Path> path(Map<String, String> environment, String variable) {
        return Optional.ofNullable(environment.get(variable))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }

    private static JsonNode read(Path file) {
        try (var in = Files.newInputStream(file)) {
            return Json.read(new String(in.readNBytes(MAX_FILE_BYTES), UTF_8), JsonNode.class);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    /** The entry whose key is the longest start of the name. */
    private static Optional<JsonNode> entry(JsonNode entries, String name) {
        return entries.propertyStream()
                .filter(entry -> (name + "/").startsWith(scope(entry.getKey()) + "/"))
                .max(Comparator.comparingInt(entry -> scope(entry.getKey()).length()))
                .map(Map.Entry::getValue);
    }

    /** A key that is a URL stands for its whole host. */
    private static String scope(String key) {
        return key.replaceFirst("^https?://([^/]*+).*", "$1")
                .replaceFirst("^(index|registry-1)\\.docker\\.io(?=/|$)", HUB);
    }

    private static Optional<Credential> saved(JsonNode entry, Path file) {
        String token = entry.path("identitytoken").asText("");
        if (!token.isEmpty()) {
            return Optional.of(Credential.from(Credential.OAUTH2_TOKEN_USER_NAME, token));
        }
        String pair;
        try {
            pair = new String(Base64.getDecoder().decode(entry.path("auth").asText("")), UTF_8);
        } catch (IllegalArgumentException e) {
            throw unreadable(file, e);
        }
        return Optional.of(
                        pair.isEmpty()
                                ? Credential.from(
                                        entry.path("username").asText(""),
                                        entry.path("password").asText(""))
                                : Credential.from(
                                        StringUtils.substringBefore(pair, ':'), StringUtils.substringAfter(pair, ':')))
                .filter(credential -> !credential.getPassword().isEmpty());
    }

    private static Optional<Credential> ask(String helper, String server, Path file, Map<String, String> environment) {
        if (helper.isEmpty()) {
            return Optional.empty();
        }
        String name = "docker-credential-" + helper;
        String failure = "its registry asks for credentials, and " + name + ", which " + file
                + " names, cannot be run. Install it, or put it on your PATH";
        Path program = Programs.find(name, environment).orElseThrow(() -> new IllegalArgumentException(failure));
        try {
            return Optional.of(new DockerCredentialHelper(server, program, environment).retrieve());
        } catch (CredentialHelperUnhandledServerUrlException hasNone) {
            return Optional.empty();
        } catch (IOException | CredentialRetrievalException e) {
            throw new IllegalArgumentException(failure, e);
        }
    }

    private static IllegalArgumentException unreadable(Path file, Exception cause) {
        return new IllegalArgumentException(
                "its registry asks for credentials, and " + file + " cannot be read. Remove that file and log in again",
                cause);
    }
}
