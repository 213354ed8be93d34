package org.favorgrid.worker.software;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.SoftwareCodec;
import org.favorgrid.store.TransferMeter;
import org.favorgrid.worker.workspace.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoftwareInstallerTest {
    private static final JobId ANA = job("ana", "1");
    private static final int MEGABYTE = 1_000_000;

    @TempDir
    Path folder;

    private final Map<Blob, byte[]> blobs = new ConcurrentHashMap<>();
    private final List<Blob> fetched = new CopyOnWriteArrayList<>();
    private final TransferMeter meter = new TransferMeter();
    private volatile CompletableFuture<Boolean> network = CompletableFuture.completedFuture(true);

    private static JobId job(String user, String token) {
        return new JobId(new LabId("a".repeat(32)), user, token.repeat(32));
    }

    private Blob keep(byte[] bytes) {
        blobs.put(Blob.of(bytes), bytes);
        return Blob.of(bytes);
    }

    private Blob pack(String path, int size) {
        return keep(new SampleLayer().file(path, "x".repeat(size)).zstd());
    }

    private CacheSpace space(long capacity) throws IOException {
        return CacheSpace.open(folder.resolve("cache"), capacity);
    }

    private InstalledSoftware install(SoftwareInstaller installer, JobId job, Blob... packs) throws IOException {
        var software = new Software(List.of(), List.of(packs), List.of(), List.of(), List.of());
        Blobs.Source source = blob -> {
            fetched.add(blob);
            network.join();
            return new ByteArrayInputStream(requireNonNull(blobs.get(blob)));
        };
        return installer.install(
                job, Blob.of(SoftwareCodec.encode(software)), software, new LayerSource(source, meter));
    }

    private static Path file(InstalledSoftware software, String path) {
        return software.files().orElseThrow().resolve(path);
    }

    @Test
    void slotsShareOneFetchAndOneThatIsKilledFailsNoOther() throws Exception {
        Blob pack = pack("env/tool", 100);
        network = new CompletableFuture<>();
        try (var installer = SoftwareInstaller.forWorker(space(MEGABYTE))) {
            var first = new FutureTask<>(() -> install(installer, ANA, pack));
            var second = new FutureTask<>(() -> install(installer, ANA, pack));
            Thread killed = DaemonThreads.start("first", first);
            await().until(() -> !fetched.isEmpty());
            DaemonThreads.start("second", second);
            assertThat(meter.read()).isEqualTo(new TransferMeter.Reading(0, pack.size()));

            killed.interrupt();
            assertThatThrownBy(first::get).hasCauseInstanceOf(InterruptedIOException.class);
            network.complete(true);

            assertThat(file(second.get(), "env/tool")).hasSize(100);
            assertThat(fetched).containsExactly(pack);
            assertThat(meter.read().total()).isZero();
        }
    }

    @Test
    void aRestartedWorkerKeepsItsTreeAndFetchesOnlyNewPacksButOwnersShareNothing() throws IOException {
        Blob old = pack("env/old", 100);
        Blob added = pack("env/added", 100);
        FileState before;
        try (var installer = SoftwareInstaller.forWorker(space(MEGABYTE));
                InstalledSoftware software = install(installer, ANA, old)) {
            before = FileState.of(file(software, "env"));
        }
        try (var installer = SoftwareInstaller.forWorker(space(MEGABYTE))) {
            assertThat(FileState.of(file(install(installer, ANA, old), "env")).stamp())
                    .isEqualTo(before.stamp());
            assertThat(FileTrees.children(file(install(installer, ANA, old, added), "env")))
                    .hasSize(2);
            assertThat(fetched).containsExactly(old, added);

            install(installer, job("eve", "2"), old);
            assertThat(fetched).containsExactly(old, added, old);
        }
    }

    @Test
    void whatWasDamagedOnDiskIsMadeAgain() throws IOException {
        Blob sound = pack("sound", 100);
        Blob damaged = pack("damaged", 100);
        try (var installer = SoftwareInstaller.forWorker(space(MEGABYTE))) {
            try (InstalledSoftware software = install(installer, ANA, sound, damaged)) {
                Files.writeString(file(software, "damaged"), "y".repeat(100));
                Files.delete(file(software, "sound"));
            }
            fetched.clear();
            try (InstalledSoftware software = install(installer, ANA, sound, damaged)) {
                assertThat(file(software, "damaged")).hasContent("x".repeat(100));
                assertThat(file(software, "sound")).hasSize(100);
                assertThat(fetched).containsExactly(damaged);
            }
            FileTrees.delete(folder.resolve("cache"));
            assertThat(file(install(installer, ANA, sound, damaged), "sound")).hasSize(100);
        }
    }

    @Test
    void aLayerWithOtherBytesThanItsDigestLeavesNothingAndMayBeTriedAgain() throws IOException {
        byte[] right = new SampleLayer().file("tool", "good").plain();
        Blob pack = Blob.of(right);
        CacheSpace space = space(MEGABYTE);
        try (var installer = SoftwareInstaller.forWorker(space)) {
            blobs.put(pack, new SampleLayer().file("tool", "evil").plain());
            assertThatThrownBy(() -> install(installer, ANA, pack)).isInstanceOf(Blobs.MismatchException.class);
            assertThat(space.used()).isZero();
            assertThat(folder.resolve("cache").resolve(ANA.owner())).isEmptyDirectory();

            keep(right);
            assertThat(file(install(installer, ANA, pack), "tool")).hasContent("good");
        }
    }

    @Test
    void softwareThatCanNeverBeInstalledIsDeclinedWithTheCause() throws IOException {
        try (var installer = SoftwareInstaller.forWorker(space(MEGABYTE))) {
            assertThatThrownBy(() -> install(installer, ANA, pack("bomb", 5 * MEGABYTE)))
                    .isInstanceOf(Workspace.DeclinedException.class)
                    .hasMessageContainingAll("5.0 MB", "1.0 MB", "--storage");
            assertThatThrownBy(() -> install(
                            installer, ANA, keep("no archive\n".repeat(100).getBytes(UTF_8))))
                    .isInstanceOf(Workspace.DeclinedException.class)
                    .hasMessageContaining("not a whole tar archive");
        }
    }

    @Test
    void softwareIsDroppedForOtherSoftwareOnlyOnceItIsClosed() throws IOException {
        Blob first = pack("first", 600_000);
        Blob second = pack("second", 600_000);
        CacheSpace space = space(MEGABYTE);
        try (var installer = SoftwareInstaller.forWorker(space)) {
            InstalledSoftware running = install(installer, ANA, first);
            assertThatThrownBy(() -> install(installer, ANA, second))
                    .isNotInstanceOf(Workspace.DeclinedException.class)
                    .hasMessageContaining("running tasks use the rest");
            assertThat(file(running, "first")).hasSize(600_000);

            running.close();
            assertThat(file(install(installer, ANA, second), "second")).hasSize(600_000);
            assertThat(file(running, "first")).doesNotExist();
            assertThat(space.used()).isBetween(600_000L, (long) MEGABYTE);
        }
    }

    @Test
    void aUsersRunsUnpackALayerOnceAndKeepTheirTreesWhenTheCacheIsCleared() throws Exception {
        Blob layer = pack("bin/tool", 100);
        Path shared = folder.resolve("layers");
        List<FutureTask<InstalledSoftware>> runs = Stream.of("1", "2", "3")
                .map(name -> new FutureTask<>(() ->
                        install(SoftwareInstaller.forUser(shared, folder.resolve(name)), job("local", name), layer)))
                .toList();
        runs.forEach(run -> DaemonThreads.start("run", run));
        for (FutureTask<InstalledSoftware> run : runs) {
            run.get();
        }

        assertThat(fetched).containsExactly(layer);
        assertThat(UserSoftwareCache.clear(shared)).isGreaterThan(100);
        for (FutureTask<InstalledSoftware> run : runs) {
            assertThat(file(run.get(), "bin/tool")).hasSize(100);
        }
    }

    @Test
    void aUsersNextRunTakesOverTheLastTreeUnlessThatIsDamaged() throws Exception {
        Blob layer = pack("bin/tool", 100);
        Path shared = folder.resolve("layers");
        try (var first = SoftwareInstaller.forUser(shared, folder.resolve("1"))) {
            Files.createFile(file(install(first, job("local", "1"), layer), "bin/mark"));
        }
        try (var second = SoftwareInstaller.forUser(shared, folder.resolve("2"))) {
            Path kept = file(install(second, job("local", "2"), layer), "bin/tool");
            assertThat(kept.resolveSibling("mark")).exists();
            Files.delete(kept);
        }
        try (var third = SoftwareInstaller.forUser(shared, folder.resolve("3"))) {
            assertThat(file(install(third, job("local", "3"), layer), "bin/tool"))
                    .hasSize(100);
        }

        UserSoftwareCache.clear(shared);
        assertThat(shared.resolve("trees")).doesNotExist();
    }
}
