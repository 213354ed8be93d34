package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.lab.LabRelation;
import org.favorgrid.peer.lab.LendingSettings;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.LabStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor peer labs}. */
@Command(
        name = "labs",
        description =
                "List the other labs of the grid, with their ids, who invited them, and what they and this lab allow each other.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer labs --waiting")
final class LabsCommand implements Callable<Integer> {
    /** The most labs without a grant that other commands list. */
    static final int MAX_LISTED = 20;

    @Option(names = "--waiting", description = "Only those where one side waits for the other's acceptance.")
    boolean waiting;

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession()) {
            // A running peer has the settings that it started with.
            Optional<LabStatus> live = operator.askPeer();
            LendingSettings settings = operator.folder.settings().lending();
            operator
                    .memberDatabase
                    .with(tables -> live.isPresent()
                            ? LabRelation.byId(tables, live.get().labs()).values()
                            : LabRelation.all(tables, settings))
                    .stream()
                    .filter(lab -> !waiting || !lab.waiting().isEmpty())
                    .sorted(LabRelation.CLOSEST_FIRST)
                    .forEach(lab -> rows.add(List.of(
                            lab.name(),
                            lab.id().hex(),
                            lab.inviter(),
                            word(lab.ours().lendsTo()),
                            word(lab.ours().sendsTo()),
                            lab.theirs().map(theirs -> word(theirs.lendsTo())).orElse("unknown"),
                            lab.waiting())));
        }
        format.print(
                List.of("lab", "id", "invited_by", "we_lend", "we_send", "it_lends", "waiting"),
                rows,
                waiting
                        ? "No lab waits for acceptance."
                        : "No other labs yet. Invite one with `favor peer invite lab NAME`.");
        return 0;
    }

    /** What the operator of a lab that has just joined is told of the other members. */
    static List<String> introduction(List<LabRelation> labs) {
        List<String> lines = new ArrayList<>();
        labs.stream()
                .filter(lab -> !lab.awaitsAcceptance())
                .forEach(lab ->
                        lines.add("Lab %s (id %s) invited you, so you lend to each other and send each other jobs."
                                .formatted(lab.name(), lab.id().hex())));
        List<LabRelation> others =
                labs.stream().filter(LabRelation::awaitsAcceptance).toList();
        if (others.isEmpty()) {
            return lines;
        }
        lines.add("The grid has %s, which you do not trade with until you accept each other:"
                .formatted(Texts.count(others.size(), "other member")));
        var table = new TextTable("LAB", "ID", "");
        others.stream()
                .limit(MAX_LISTED)
                .forEach(lab -> table.add(lab.name(), lab.id().hex(), lab.origin()));
        table.toString().lines().forEach(line -> lines.add("  " + line));
        if (others.size() > MAX_LISTED) {
            lines.add("  and " + (others.size() - MAX_LISTED) + " more, which `favor peer labs` lists");
        }
        lines.add("To accept one, run `favor peer accept " + others.get(0).handle()
                + "`. With --lend-only, none of your jobs go there.");
        return lines;
    }

    static String word(boolean granted) {
        return granted ? "yes" : "no";
    }
}
