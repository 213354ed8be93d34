package org.favorgrid.software.image;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.tools.jib.api.Credential;
import com.google.cloud.tools.jib.api.DescriptorDigest;
import com.google.cloud.tools.jib.api.ImageReference;
import com.google.cloud.tools.jib.api.InvalidImageReferenceException;
import com.google.cloud.tools.jib.api.RegistryException;
import com.google.cloud.tools.jib.api.RegistryUnauthorizedException;
import com.google.cloud.tools.jib.event.EventHandlers;
import com.google.cloud.tools.jib.image.json.ManifestTemplate;
import com.google.cloud.tools.jib.json.JsonTemplateMapper;
import com.google.cloud.tools.jib.registry.ManifestAndDigest;
import com.google.cloud.tools.jib.registry.RegistryClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.DigestException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Require;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Blob;
import org.favorgrid.software.store.SoftwareStore;
import org.jspecify.annotations.Nullable;

/**
 * Pulls an image with Jib's client. It asks without credentials first, since that tells whether everyone may have the image. The
 * client of ORAS cannot tell that, as it shares tokens within a process.
 */
final class RegistryImage {
    static final int LAYERS_AT_ONCE = 3;
    private static final int TRIES_PER_LAYER = 3;

    private final RegistryClient client;
    private final RegistryHttp http;
    private final SoftwareStore store;
    private final ByteProgress progress;

    private RegistryImage(RegistryClient client, RegistryHttp http, SoftwareStore store, ByteProgress progress) {
        this.client = client;
        this.http = http;
        this.store = store;
        this.progress = progress;
    }

    static ImageContents pull(
            String name,
            Optional<String> pinned,
            Map<String, String> environment,
            SoftwareStore store,
            ByteProgress progress)
            throws IOException {
        ImageReference reference = parse(name);
        String repository = reference.getRegistry() + "/" + reference.getRepository() + "@";
        Optional<String> digest = reference.getDigest().or(() -> pinned);
        Optional<ImageContents> stored =
                digest.isPresent() ? ImageContents.recall(store, repository + digest.get()) : Optional.empty();
        if (stored.isPresent()) {
            return stored.get();
        }
        ImageReference wanted = digest.map(reference::withQualifier).orElse(reference);
        Optional<RegistryCredentials.Found> login = Optional.empty();
        ImageContents contents;
        try {
            try {
                contents = pullAs(null, wanted, environment, store, progress);
            } catch (RegistryFailure anonymous) {
                if (anonymous.mayNeedCredentials()) {
                    login = RegistryCredentials.find(wanted.getRegistry(), wanted.getRepository(), environment);
                }
                contents = pullAs(login.orElseThrow(() -> anonymous).credential(), wanted, environment, store, progress)
                        .needingCredentials();
            }
        } catch (RegistryFailure failure) {
            throw new IllegalArgumentException(
                    failure.explain(
                            wanted.getRegistry(),
                            login.map(RegistryCredentials.Found::file),
                            pinned.isPresent() && reference.getDigest().isEmpty()),
                    failure);
        }
        contents.remember(store, repository + contents.digest());
        if (digest.isPresent()) {
            contents.remember(store, repository + digest.get());
        }
        return contents;
    }

    static ImageReference parse(String name) {
        String complaint =
                "this is no image's name. Write [HOST/]NAME[:TAG] or NAME@sha256:DIGEST, with NAME in small letters";
        try {
            // Jib adds library/ only where no registry is named.
            ImageReference reference =
                    ImageReference.parse(name.replaceFirst("^(index\\.)?docker\\.io/", "registry-1.docker.io/"));
            Require.that(!reference.isScratch(), complaint);
            return reference;
        } catch (InvalidImageReferenceException e) {
            throw new IllegalArgumentException(complaint, e);
        }
    }

    private static ImageContents pullAs(
            @Nullable Credential credential,
            ImageReference reference,
            Map<String, String> environment,
            SoftwareStore store,
            ByteProgress progress)
            throws IOException {
        try (var http = new RegistryHttp(environment)) {
            RegistryClient client = RegistryClient.factory(
                            EventHandlers.NONE,
                            reference.getRegistry(),
                            reference.getRepository(),
                            http.client(reference.getRegistry()))
                    .setCredential(credential)
                    .setUserAgent("favorgrid")
                    .newRegistryClient();
            var image = new RegistryImage(client, http, store, progress);
            ImageContents contents = image.describe(reference.getQualifier());
            image.download(contents.layers());
            return contents;
        }
    }

    private ImageContents describe(String tagOrDigest) throws RegistryFailure {
        try {
            ManifestAndDigest<ManifestTemplate> top = manifest(tagOrDigest);
            return ImageDocuments.read(
                    json(top),
                    top.getDigest().toString(),
                    blob -> json(manifest(ImageDocuments.SHA256 + blob.digest())),
                    blob -> {
                        var bytes = new ByteArrayOutputStream();
                        fetch(blob, bytes);
                        return ImageDocuments.parse(bytes.toByteArray());
                    });
        } catch (IOException e) {
            throw new RegistryFailure(e);
        }
    }

    private ManifestAndDigest<ManifestTemplate> manifest(String tagOrDigest) throws IOException {
        ManifestAndDigest<ManifestTemplate> manifest;
        try {
            try {
                manifest = client.pullManifest(tagOrDigest);
            } catch (RegistryUnauthorizedException refusal) {
                String challenge =
                        refusal.getHttpResponseException().getHeaders().getAuthenticate();
                if (challenge == null) {
                    throw refusal;
                }
                client.authPullByWwwAuthenticate(challenge);
                manifest = client.pullManifest(tagOrDigest);
            }
        } catch (RegistryException e) {
            throw new IOException(e);
        }
        Require.that(
                !tagOrDigest.startsWith(ImageDocuments.SHA256)
                        || tagOrDigest.equals(manifest.getDigest().toString()),
                ImageDocuments.DAMAGED);
        return manifest;
    }

    private static JsonNode json(ManifestAndDigest<ManifestTemplate> manifest) throws IOException {
        return ImageDocuments.parse(JsonTemplateMapper.toByteArray(manifest.getManifest()));
    }

    /** Jib checks the digest. */
    private void fetch(Blob blob, OutputStream out) throws IOException {
        try {
            client.pullBlob(DescriptorDigest.fromHash(blob.digest()), size -> {}, count -> {})
                    .writeTo(out);
        } catch (DigestException e) {
            throw new AssertionError("a blob's digest is well formed", e);
        }
    }

    private void download(List<Blob> layers) throws IOException {
        List<Blob> missing = new ArrayList<>();
        for (Blob layer : new LinkedHashSet<>(layers)) {
            if (!store.hold(layer)) {
                missing.add(layer);
                http.allow(layer.size());
            }
        }
        var copier = new LayerCopier(
                store,
                progress,
                "Pulling the image",
                missing.stream().mapToLong(Blob::size).sum());
        ExecutorService threads = Executors.newFixedThreadPool(LAYERS_AT_ONCE, DaemonThreads.named("image-layer"));
        try {
            var downloads = new ExecutorCompletionService<Blob>(threads);
            missing.forEach(layer -> {
                var unused = downloads.submit(() -> download(layer, copier));
            });
            for (int left = missing.size(); left > 0; left--) {
                downloads.take().get();
            }
        } catch (ExecutionException e) {
            throw ExceptionUtils.<RuntimeException>asRuntimeException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the pull was stopped");
        } finally {
            threads.shutdownNow();
        }
    }

    private Blob download(Blob layer, LayerCopier copier) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                return copier.copy(layer.size(), out -> fetch(layer, out));
            } catch (LayerCopier.SourceException e) {
                var failure = new RegistryFailure(e);
                if (tries == TRIES_PER_LAYER
                        || failure.mayNeedCredentials()
                        || Thread.currentThread().isInterrupted()) {
                    throw failure;
                }
            }
        }
    }
}
