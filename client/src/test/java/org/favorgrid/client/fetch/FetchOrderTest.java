package org.favorgrid.client.fetch;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.store.FileTrees;

class FetchOrderTest {
    private static final List<String> FILES = List.of("a", "b");

    @Property(seed = "18", tries = 12)
    void anyOrderOfFetchesCrashesAndEditsLosesNothingAndAppendsOnce(@ForAll long seed) throws IOException {
        Path temporary = Files.createTempDirectory("favor-fetch-");
        try (var rig = new FetchRig(temporary)) {
            play(rig, new Random(seed));
        } finally {
            FileTrees.delete(temporary);
        }
    }

    private static void play(FetchRig rig, Random random) throws IOException {
        rig.userWrites("a", "submitted");
        rig.userWrites("log", "old\n");
        rig.submit("a", "log");
        Map<String, String> edits = new HashMap<>();
        Map<String, String> results = new HashMap<>();
        Map<String, List<String>> lines = Map.of("log", new ArrayList<>(List.of("old")), "new-log", new ArrayList<>());
        for (int step = 0; step < 30; step++) {
            String file = FILES.get(random.nextInt(2));
            String log = random.nextBoolean() ? "log" : "new-log";
            switch (random.nextInt(10)) {
                case 0 -> {
                    results.put(file, "result " + step);
                    rig.taskWrites(file, "result " + step);
                }
                case 1 -> {
                    results.remove(file);
                    rig.taskDeletes(file);
                }
                case 2 -> {
                    edits.put(file, "edit " + step);
                    rig.userWrites(file, "edit " + step);
                }
                case 3, 4 -> {
                    requireNonNull(lines.get(log)).add("task " + step);
                    rig.taskAppends(log, "task " + step + "\n");
                }
                case 5 -> {
                    requireNonNull(lines.get(log)).add("user " + step);
                    rig.userAppends(log, "user " + step + "\n");
                }
                default -> fetchOrBeKilled(rig, random);
            }
        }
        rig.killAt = 0;
        boolean isComplete = rig.fetch().isComplete();

        edits.forEach((file, text) -> assertThat(rig.folder.resolve(file)).hasContent(text));
        List<String> reachable = new ArrayList<>(FetchRig.textsIn(rig.folder));
        reachable.addAll(FetchRig.textsIn(rig.machine("laptop").state().aside()));
        for (Map.Entry<String, String> result : results.entrySet()) {
            if (!edits.containsKey(result.getKey())) {
                assertThat(rig.folder.resolve(result.getKey())).hasContent(result.getValue());
            } else if (!isComplete && edits.size() == 1) {
                assertThat(reachable).contains(result.getValue());
            }
        }
        for (Map.Entry<String, List<String>> log : lines.entrySet()) {
            Path file = rig.folder.resolve(log.getKey());
            assertThat(Files.exists(file) ? Files.readAllLines(file) : List.<String>of())
                    .containsExactlyInAnyOrderElementsOf(log.getValue());
        }
        List<String> before = FetchRig.textsIn(rig.folder);
        rig.fetch("desktop", Optional.empty());
        assertThat(FetchRig.textsIn(rig.folder)).containsExactlyInAnyOrderElementsOf(before);
    }

    private static void fetchOrBeKilled(FetchRig rig, Random random) throws IOException {
        rig.killAt = random.nextInt(9);
        try {
            rig.fetch(
                    random.nextBoolean() ? "laptop" : "desktop",
                    random.nextInt(5) == 0 ? Optional.of(rig.root.resolve("copy")) : Optional.empty());
        } catch (FetchRig.Killed killed) {
            // The next fetch has to cope with what this one left.
        }
    }
}
