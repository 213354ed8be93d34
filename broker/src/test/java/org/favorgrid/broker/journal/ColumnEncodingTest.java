package org.favorgrid.broker.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.WindowsCommand;
import org.junit.jupiter.api.Test;

/** Whatever a task holds reads back from its columns unchanged. */
class ColumnEncodingTest {
    /** These look like the encoding's own counts and tags. */
    private static final List<String> TEXTS = List.of("", "0", "1", "listed", "inferred", "true", "a b", "é\n");

    private final Random random = new Random(16);

    @Test
    void transfersReadBack() {
        for (int round = 0; round < 1000; round++) {
            TaskTransfers transfers = random.nextBoolean()
                    ? new TaskTransfers.Inferred(texts(), texts(), texts(), texts())
                    : new TaskTransfers.Listed(
                            text(),
                            some(() -> new TaskTransfers.Send(text(), text(), random.nextBoolean())),
                            some(() -> new TaskTransfers.Fetch(text(), text(), when())),
                            some(() -> new TaskTransfers.Rest(text(), random.nextBoolean(), when())).stream()
                                    .findFirst(),
                            text(),
                            texts(),
                            text(),
                            some(this::windowsCommand).stream().findFirst());

            assertThat(ColumnEncoding.transfers(ColumnEncoding.of(transfers))).isEqualTo(transfers);
        }
    }

    @Test
    void commandPathsReadBack() {
        for (int round = 0; round < 1000; round++) {
            var paths = new CommandPaths(texts(), texts(), texts(), texts(), texts(), texts(), texts());

            assertThat(ColumnEncoding.paths(
                            ColumnEncoding.join(paths.named()),
                            ColumnEncoding.join(paths.appends()),
                            ColumnEncoding.join(paths.logs()),
                            ColumnEncoding.of(paths)))
                    .isEqualTo(paths);
        }
    }

    @Test
    void parametersReadBackInTheirOrder() {
        for (int round = 0; round < 1000; round++) {
            Map<String, String> parameters = new LinkedHashMap<>();
            texts().forEach(name -> parameters.put(name, text()));

            assertThat(ColumnEncoding.pairs(ColumnEncoding.pairs(parameters))).containsExactlyEntriesOf(parameters);
        }
    }

    private WindowsCommand windowsCommand() {
        Supplier<WindowsCommand.FileStep> step = () -> new WindowsCommand.FileStep(
                List.of(WindowsCommand.FileStep.Kind.values()).get(random.nextInt(4)),
                text(),
                "to" + text(),
                text(),
                text());
        return new WindowsCommand(
                text(),
                text(),
                some(() -> "A=" + text()),
                new WindowsCommand.Streams(text(), text(), text()),
                random.nextInt(),
                some(step),
                some(step));
    }

    private String text() {
        return TEXTS.get(random.nextInt(TEXTS.size()));
    }

    private List<String> texts() {
        return some(this::text);
    }

    private TaskTransfers.When when() {
        List<TaskTransfers.When> all = List.of(TaskTransfers.When.values());
        return all.get(random.nextInt(all.size()));
    }

    private <T> List<T> some(Supplier<T> item) {
        return Stream.generate(item).limit(random.nextInt(3)).toList();
    }
}
