package org.favorgrid.cli.lab;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.LabRelation;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.WorkerDirectory;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.protocol.LabGrants;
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
        description = "Show this lab's workers, the other labs, how each is reached, and who lends to whom.",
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
            @Nullable String problem,
            @Nullable String invitedBy,
            boolean weLend,
            @Nullable Boolean itLends,
            boolean awaitsAcceptance,
            boolean awaitsItsAcceptance,
            ReachReport.@Nullable Way reached) {}

    record HomeOnlyJson(boolean everyone, List<String> users) {}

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
            List<LabStatus.Resource> resources,
            HomeOnlyJson homeOnly,
            ReachReport.Way reached,
            ReachReport.Relaying relaying) {}

    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        StatusJson status;
        Map<LabId, LabRelation> relations;
        try (var operator = new OperatorSession()) {
            operator.actions.invitationWarnings().forEach(Terminal::say);
            Optional<LabStatus> live = operator.askPeer();
            if (live.isEmpty()) {
                Terminal.error(
                        "the peer of lab " + operator.lab.name() + " is not running. Start it with `favor peer`.");
                return 1;
            }
            relations = operator.memberDatabase.with(
                    tables -> LabRelation.byId(tables, live.get().labs()));
            ReachReport reach = operator.reach();
            status = operator.memberDatabase.with(
                    tables -> describe(live.get(), reach, relations, operator.lab.id(), tables));
            LabRelation.warning(
                            operator.folder.settings().lending(),
                            operator.memberDatabase.with(tables -> tables.labs().all()))
                    .ifPresent(Terminal::say);
        }
        System.out.println(json ? Json.pretty(status) : text(status, relations.values()));
        return 0;
    }

    private static StatusJson describe(
            LabStatus live,
            ReachReport reach,
            Map<LabId, LabRelation> relations,
            LabId id,
            MemberDatabase.Tables tables) {
        List<WorkerJson> workers = WorkerDirectory.of(live.lab(), live.workers(), tables).workers().stream()
                .map(PeerStatusCommand::describe)
                .toList();
        List<LabJson> labs = live.labs().stream()
                .sorted(Comparator.comparing(LabStatus.Lab::name))
                .filter(lab -> relations.containsKey(lab.id()))
                .map(lab -> describe(lab, requireNonNull(relations.get(lab.id())), reach.of(lab.id())))
                .toList();
        HomeOnlyRule homeOnly = tables.consent().homeOnly();
        return new StatusJson(
                live.lab(),
                id.hex(),
                labs,
                workers,
                tables.members().names(Role.USER),
                live.resources(),
                new HomeOnlyJson(
                        homeOnly.everyone(), homeOnly.users().stream().sorted().toList()),
                reach.self(),
                reach.relaying());
    }

    private static LabJson describe(LabStatus.Lab lab, LabRelation relation, ReachReport.Way way) {
        return new LabJson(
                lab.name(),
                lab.id().hex(),
                lab.online(),
                lab.accepted(),
                LedgerCommand.rounded(lab.balance()),
                LedgerCommand.rounded(lab.given()),
                LedgerCommand.rounded(lab.received()),
                lab.slotsLent(),
                lab.slotsBorrowed(),
                lab.problem().isEmpty() ? null : lab.problem(),
                relation.inviter().isEmpty() ? null : relation.inviter(),
                lab.lendsTo(),
                relation.theirs().map(LabGrants::lendsTo).orElse(null),
                relation.awaitsAcceptance(),
                relation.awaitsTheirAcceptance(),
                lab.problem().isEmpty() && !way.text().isEmpty() ? way : null);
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

    private static String text(StatusJson status, Collection<LabRelation> relations) {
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
        var homeOnly = new HomeOnlyRule(
                status.homeOnly().everyone(), Set.copyOf(status.homeOnly().users()));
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
                                        : labs(status, relations))
                + (status.resources().isEmpty() ? "" : "\n\n" + resources)
                + (homeOnly.equals(HomeOnlyRule.NONE) ? "" : "\n\n" + homeOnly.describe());
    }

    /** Lists the labs that are accepted or hold slots, and a few of the rest, of which there may be a thousand. */
    private static String labs(StatusJson status, Collection<LabRelation> relations) {
        Map<String, LabJson> byId = status.labs().stream().collect(Collectors.toMap(LabJson::id, lab -> lab));
        var table = new TextTable("LAB", "STATE", "WE LEND", "WE SEND", "WE OWE (core-s)", "LENT", "BORROWED", "");
        var ways = new TextTable("LAB", "REACHED");
        ways.add("(this lab)", status.reached().text());
        int others = 0;
        for (LabRelation relation :
                relations.stream().sorted(LabRelation.CLOSEST_FIRST).toList()) {
            LabJson lab = requireNonNull(byId.get(relation.id().hex()));
            if (lab.accepted() || lab.slotsLent() > 0 || ++others <= LabsCommand.MAX_LISTED) {
                table.add(
                        lab.name(),
                        lab.online() ? "online" : "offline",
                        LabsCommand.word(lab.weLend()),
                        LabsCommand.word(lab.accepted()),
                        String.format(Locale.ROOT, "%.1f", lab.balance()),
                        lab.slotsLent(),
                        lab.slotsBorrowed(),
                        note(lab, relation));
                ways.add(lab.name(), way(lab));
            }
        }
        return table
                + (others > LabsCommand.MAX_LISTED
                        ? "\nand " + (others - LabsCommand.MAX_LISTED) + " more, which `favor peer labs` lists"
                        : "")
                + "\n\n" + ways + relaying(status.relaying());
    }

    private static String way(LabJson lab) {
        ReachReport.Way way = lab.reached();
        return way != null
                ? way.text()
                : "not now: " + Objects.requireNonNullElse(lab.problem(), "its address is not known");
    }

    private static String relaying(ReachReport.Relaying relay) {
        return relay.labs() == 0
                ? ""
                : "\n\nThis peer relays for %s, of at most %d. It carries %s, and has passed on %s."
                        .formatted(
                                Texts.count(relay.labs(), "lab"),
                                relay.maxLabs(),
                                Texts.count(relay.connections(), "connection"),
                                Texts.bytes(relay.bytes()));
    }

    private static String note(LabJson lab, LabRelation relation) {
        if (relation.awaitsAcceptance()) {
            return "id %s, %s; %s: favor peer accept %s"
                    .formatted(
                            lab.id().substring(0, KnownLabTable.SHORT_ID_CHARS),
                            relation.origin(),
                            relation.waiting(),
                            relation.handle());
        }
        return relation.waiting();
    }
}
