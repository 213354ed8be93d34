package org.favorgrid.cli.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.rig.Account;
import org.favorgrid.cli.rig.Place;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random jobs must leave bash's files and output, or fail. {@code -Dfavor.seeds=N} runs so many in each place, from {@code -Dfavor.firstSeed}. */
class CompareWithBashIT {
    private static final int SEEDS = Integer.getInteger("favor.seeds", 30);
    private static final int FIRST_SEED = Integer.getInteger("favor.firstSeed", 0);

    @RegisterExtension
    final Rig rig = new Rig().unprivileged();

    @ParameterizedTest
    @EnumSource
    void aJobLeavesWhatBashWouldOrFails(Place place) throws IOException {
        Running run = compare(place, FIRST_SEED + (long) List.of(Place.values()).indexOf(place) * SEEDS, SEEDS, "");

        Map<String, Integer> tally = tally(run);
        System.out.println(place + ": " + tally);
        assertThat(tally.keySet()).as(run.err()).isSubsetOf("same", "failed");
        // A product that always failed would keep the promise too.
        assertThat(tally.get("same")).isGreaterThan(place == Place.OTHER_LAB ? SEEDS / 10 : SEEDS / 2);
    }

    @Test
    void aFileThatIsHiddenFromTasksIsCaught() throws IOException {
        Map<String, Integer> tally = tally(compare(Place.WITHOUT_NAMESPACES, 0, 10, "hide"));

        assertThat(tally).containsKey("differs").doesNotContainKey("same");
    }

    private Running compare(Place place, long first, int count, String fault) throws IOException {
        Path target = Account.CHECKOUT.resolve("cli/target");
        return place.user(rig)
                .bash(
                        "exec ${JAVA_HOME:+$JAVA_HOME/bin/}java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp %s:%s %s %d %d %s %s"
                                .formatted(
                                        Texts.quoted(target.resolve("favor.jar").toString()),
                                        Texts.quoted(
                                                target.resolve("test-classes").toString()),
                                        CompareWithBash.class.getName(),
                                        first,
                                        count,
                                        place.copies() ? "apart" : "mixed",
                                        fault))
                .await(Duration.ofMinutes(2).plusSeconds(2L * count))
                .succeeds();
    }

    private static Map<String, Integer> tally(Running run) {
        return run.out()
                .lines()
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(words -> words[0], words -> Integer.valueOf(words[1])));
    }
}
