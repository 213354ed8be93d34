package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.WorkerDirectory;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Value;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code favor peer workers}. */
@Command(
        name = "workers",
        sortOptions = false,
        description =
                "List this lab's workers with their pools, states and versions, or show all attributes of those named.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer workers --where 'pool == \"homeless\"'")
final class WorkersCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "Show these workers' attributes.")
    List<String> names = new ArrayList<>();

    @Mixin
    WorkerSelection selection = new WorkerSelection();

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        WorkerDirectory directory;
        try (var operator = new OperatorSession()) {
            directory = operator.workerDirectory();
        }
        List<List<Object>> rows = new ArrayList<>();
        for (LabStatus.Worker worker : selection.of(directory, names)) {
            Attributes attributes = directory.attributes(worker);
            if (names.isEmpty()) {
                Value version = attributes.get("version");
                rows.add(List.of(
                        worker.name(),
                        worker.pool(),
                        worker.state(),
                        worker.slots(),
                        worker.slotsBusy(),
                        version instanceof Value.Text ? version.plain() : "",
                        worker.reason()));
            } else {
                attributes
                        .names()
                        .forEach(name -> rows.add(List.of(
                                worker.name(), name, attributes.get(name).literal())));
            }
        }
        format.print(
                names.isEmpty()
                        ? List.of("worker", "pool", "state", "slots", "busy", "version", "reason")
                        : List.of("worker", "attribute", "value"),
                rows,
                directory.workers().isEmpty()
                        ? "No workers yet. Invite one with `favor peer invite worker NAME`."
                        : "No worker matches.");
        return 0;
    }
}
