package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.WorkerDirectory;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor peer status}. */
@Command(
        name = "status",
        description = "Show this lab's workers, the other labs, and who lends to whom.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer status --json")
final class PeerStatusCommand implements Callable<Integer> {
    record LabJson(
            String name,
            String id,
            boolean online,
            boolean accepted,
            java.math.BigDecimal balance,
            java.math.BigDecimal given,
            java.math.BigDecimal received,
            int slotsLent,
            int slotsBorrowed,
            @Nullable String problem) {}

    record WorkerJson(
            String name,
            String state,
            @Nullable String reason,
            String pool,
            int slots,
            int slotsBusy,
            Map<String, Object> attributes) {}

    record StatusJson(
            String lab,
            String id,
            List<LabJson> labs,
            List<WorkerJson> workers,
            List<String> users,
            List<LabStatus.Resource> resources) {}

    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        StatusJson status;
        try (var operator = new OperatorSession()) {
            operator.actions.invitationWarnings().forEach(Terminal::say);
            Optional<LabStatus> live = operator.askPeer();
            if (live.isEmpty()) {
                Terminal.error(
                        "the peer of lab " + operator.lab.name() + " is not running. Start it with `favor peer`.");
                return 1;
            }
            status = operator.memberDatabase.with(tables -> describe(live.get(), operator.lab.id(), tables));
        }
        System.out.println(json ? Json.pretty(status) : text(status));
        return 0;
    }

    private static StatusJson describe(LabStatus live, LabId id, MemberDatabase.Tables tables) {
        List<WorkerJson> workers = WorkerDirectory.of(live.lab(), live.workers(), tables).workers().stream()
                .map(PeerStatusCommand::describe)
                .toList();
        List<LabJson> labs = live.labs().stream()
                .sorted(Comparator.comparing(LabStatus.Lab::name))
                .map(lab -> new LabJson(
                        lab.name(),
                        lab.id().hex(),
                        lab.online(),
                        lab.accepted(),
                        LedgerCommand.rounded(lab.balance()),
                        LedgerCommand.rounded(lab.given()),
                        LedgerCommand.rounded(lab.received()),
                        lab.slotsLent(),
                        lab.slotsBorrowed(),
                        lab.problem().isEmpty() ? null : lab.problem()))
                .toList();
        return new StatusJson(
                live.lab(), id.hex(), labs, workers, tables.members().names(Role.USER), live.resources());
    }

    private static WorkerJson describe(LabStatus.Worker worker) {
        Map<String, Object> attributes = new TreeMap<>();
        worker.attributes().forEach(attribute -> attributes.put(attribute.name(), Json.of(attribute.value())));
        return new WorkerJson(
                worker.name(),
                worker.state(),
                worker.reason().isEmpty() ? null : worker.reason(),
                worker.pool(),
                worker.slots(),
                worker.slotsBusy(),
                attributes);
    }

    private static String text(StatusJson status) {
        var workers = new TextTable("WORKER", "STATE", "SLOTS", "BUSY", "POOL", "");
        status.workers()
                .forEach(worker -> workers.add(
                        worker.name(),
                        worker.state(),
                        worker.slots(),
                        worker.slotsBusy(),
                        worker.pool(),
                        Objects.requireNonNullElse(worker.reason(), "")));
        var resources = new TextTable("RESOURCE", "CAPACITY", "IN USE", "");
        status.resources().forEach(each -> resources.add(each.name(), each.capacity(), each.used(), each.problem()));
        var labs = new TextTable("LAB", "STATE", "WE OWE (core-s)", "LENT", "BORROWED", "");
        for (LabJson lab : status.labs()) {
            String note = lab.accepted()
                    ? Objects.requireNonNullElse(lab.problem(), "")
                    : "awaits acceptance: favor peer accept " + lab.name();
            labs.add(
                    lab.name(),
                    lab.online() ? "online" : "offline",
                    String.format(Locale.ROOT, "%.1f", lab.balance()),
                    lab.slotsLent(),
                    lab.slotsBorrowed(),
                    note);
        }
        return "Lab %s (%s), with %s\n\n%s\n\n%s"
                        .formatted(
                                status.lab(),
                                status.id(),
                                Texts.count(status.users().size(), "user"),
                                status.workers().isEmpty()
                                        ? "No workers yet. Invite one with `favor peer invite worker NAME`."
                                        : workers,
                                status.labs().isEmpty()
                                        ? "No other labs yet. Invite one with `favor peer invite lab NAME`."
                                        : labs)
                + (status.resources().isEmpty() ? "" : "\n\n" + resources);
    }
}
