package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer users}. */
@Command(
        name = "users",
        sortOptions = false,
        description = "List this lab's users with their shares, limits, groups and recent use, or set one's.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer users ana --share 2 --limit 100 --group physics")
final class UsersCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The user to change.")
    String name = "";

    @Option(
            names = "--share",
            paramLabel = "WEIGHT",
            description = "When slots are short, 2 gets twice as many as 1 over time. Everyone starts with 1.")
    @Nullable
    Double share;

    @Option(
            names = "--limit",
            paramLabel = "N|none",
            description = "The most of this lab's slots that they may hold at once.")
    String limit = "";

    @Option(
            names = "--group",
            paramLabel = "GROUP|none",
            description = "The group that `favor peer usage` books their use to from now on.")
    @Nullable
    String group;

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        if (name.isEmpty() && (share != null || !limit.isEmpty() || group != null)) {
            throw new FavorException("name the user whose share, limit or group is to change.");
        }
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession()) {
            if (group != null) {
                OperatorActions.checkName(group);
            }
            if (!name.isEmpty() && (group == null || share != null || !limit.isEmpty())) {
                operator.actions.allow(
                        name, Optional.ofNullable(share), Optional.of(limit).filter(given -> !given.isEmpty()));
            }
            if (group != null) {
                operator.actions.setGroup(name, group);
            }
            operator.askPeer();
            Map<String, Double> recentUse = operator.recentUse();
            operator.memberDatabase.change(tables -> {
                Map<String, String> groups = tables.groups().byUser();
                Map<String, LabRules.Allowance> allowances = tables.controls().allowances();
                for (String user : name.isEmpty() ? tables.members().names(Role.USER) : List.of(name)) {
                    LabRules.Allowance allowance = allowances.getOrDefault(user, LabRules.Allowance.USUAL);
                    rows.add(List.of(
                            user,
                            allowance.share(),
                            allowance.limit() == Integer.MAX_VALUE ? "none" : allowance.limit(),
                            groups.getOrDefault(user, "none"),
                            Math.round(recentUse.getOrDefault(user, 0.0) / 36) / 100.0));
                }
            });
        }
        format.print(
                List.of("user", "share", "limit", "group", "recent_core_hours"),
                rows,
                "No users yet. Invite one with `favor peer invite user NAME`.");
        return 0;
    }
}
