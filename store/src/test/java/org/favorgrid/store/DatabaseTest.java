package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.favorgrid.base.FavorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
    private static final List<String> FIRST = List.of("CREATE TABLE t (a); INSERT INTO t VALUES (7)");

    @TempDir
    Path folder;

    @Test
    void aDatabaseIsMigratedInPlaceAndANewerOneIsRefused() {
        Path file = folder.resolve("a b?c.db");
        Database.open(file, FIRST).close();

        try (var database = Database.open(file, List.of(FIRST.get(0), "ALTER TABLE t ADD b DEFAULT 1"))) {
            assertThat(database.number("SELECT a + b FROM t")).isEqualTo(8);
        }

        assertThatThrownBy(() -> Database.open(file, FIRST))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("newer FavorGrid");
    }

    /** As when `favor status` finds a journal that its broker is creating. About one pair in 60 collides. */
    @Test
    void twoThatCreateOneDatabaseAtOnceBothOpenIt() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        var together = new CyclicBarrier(2);
        try {
            for (int pair = 0; pair < 400; pair++) {
                Path file = folder.resolve(pair + ".db");
                Callable<Long> sum = () -> {
                    together.await();
                    try (var database = Database.open(file, FIRST)) {
                        return database.number("SELECT sum(a) FROM t");
                    }
                };

                for (Future<Long> found : threads.invokeAll(List.of(sum, sum))) {
                    assertThat(found.get()).isEqualTo(7);
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
