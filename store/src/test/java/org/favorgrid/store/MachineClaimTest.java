package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another machine is played by a claim file with its name, which is all that a machine without shared locks shows. */
class MachineClaimTest {
    private static final List<String> SCHEMA = List.of("CREATE TABLE note (text TEXT)");

    @TempDir
    Path folder;

    private Path claimElsewhere(String subject, Duration age) throws IOException {
        Path claim = Files.writeString(
                Files.createDirectories(folder.resolve("in-use")).resolve(subject + "@other@login2@7-7"), "x");
        return Files.setLastModifiedTime(claim, FileTime.from(Instant.now().minus(age)));
    }

    @Test
    void aReaderGetsACopyThatFollowsTheWriterAndTouchesNoneOfItsFiles() throws IOException {
        Path there = Files.createDirectory(folder.resolve("there"));
        try (var writer = Database.open(there.resolve("a.db"), SCHEMA)) {
            writer.update("INSERT INTO note VALUES ('one')");
            writer.commit();
            for (String name : List.of("a.db", "a.db-wal")) {
                Files.createLink(folder.resolve(name), there.resolve(name));
            }
            claimElsewhere("a.db", Duration.ofHours(1));

            try (var reader = Database.openOrCopy(folder.resolve("a.db"), SCHEMA)) {
                assertThat(reader.number("SELECT count(*) FROM note")).isEqualTo(1);
                reader.update("INSERT INTO note VALUES ('only in the copy')");
                reader.commit();
                writer.update("INSERT INTO note VALUES ('two'), ('three')");
                writer.commit();
                reader.refresh(SCHEMA);
                assertThat(reader.number("SELECT count(*) FROM note")).isEqualTo(3);
            }
            assertThat(folder.resolve("a.db-wal")).isNotEmptyFile();
            assertThat(folder.resolve("a.db-shm")).doesNotExist();
        }
    }

    @Test
    void aClaimThatIsRenewedKeepsWritersOutAndOneThatHasExpiredIsTakenOver() throws Exception {
        Path claim = claimElsewhere("a.db", Duration.ZERO);
        ScheduledExecutorService other = Executors.newSingleThreadScheduledExecutor();
        Future<?> renewing = other.scheduleWithFixedDelay(
                () -> claim.toFile().setLastModified(System.currentTimeMillis()), 0, 100, TimeUnit.MILLISECONDS);
        assertThatThrownBy(() -> Database.open(folder.resolve("a.db"), SCHEMA))
                .hasMessageContaining("in use on the machine login2");
        renewing.cancel(false);
        other.shutdown();
        assertThat(other.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

        claimElsewhere("a.db", Duration.ofMinutes(1));
        Database.open(folder.resolve("a.db"), SCHEMA).close();
        assertThat(FileTrees.children(folder.resolve("in-use"))).containsExactly(Path.of(claim + "@lost"));
    }

    /** A link to nowhere is a log that can be neither opened nor created, as one is that a mount only remembers. */
    @Test
    void aLogThatTheMountOnlyRemembersIsWaitedOut() throws Exception {
        Path file = folder.resolve("a.db");
        Database.open(file, SCHEMA).close();
        Path log = Files.createSymbolicLink(WriteAheadLogCheck.logOf(file), folder.resolve("gone/log"));
        var opening = new FutureTask<>(() -> Database.openOrCopy(file, SCHEMA));
        var opener = new Thread(opening);
        opener.start();
        while (opener.isAlive() && opener.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }
        Files.delete(log);

        try (Database database = opening.get()) {
            assertThat(database.number("SELECT count(*) FROM note")).isZero();
        }
    }

    @Test
    void aFolderCountsAsHeldUntilTheOtherMachinesClaimHasExpired() throws IOException {
        claimElsewhere("lock", Duration.ofSeconds(1));
        assertThat(FolderLock.isHeld(folder)).isTrue();
        assertThat(FolderLock.silentHolder(folder)).isEmpty();

        claimElsewhere("lock", Duration.ofSeconds(5));
        assertThat(FolderLock.silentHolder(folder)).contains("login2");

        claimElsewhere("lock", Duration.ofMinutes(1));
        assertThat(FolderLock.isHeld(folder)).isFalse();
    }
}
