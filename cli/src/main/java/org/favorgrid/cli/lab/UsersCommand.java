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
import org.favorgrid.peer.lab.SpoolSettings;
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

    @Option(
            names = "--spool",
            paramLabel = "SIZE|default",
            description = "How much disk their submitted jobs may take, such as 500GB.")
    @Nullable
    String spool;

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        if (name.isEmpty() && (share != null || !limit.isEmpty() || group != null || spool != null)) {
            throw new FavorException("name the user whose share, limit, group or spool is to change.");
        }
        Optional<Long> spoolBytes = spoolBytes();
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession()) {
            if (group != null) {
                OperatorActions.checkName(group);
            }
            if (!name.isEmpty() && ((group == null && spool == null) || share != null || !limit.isEmpty())) {
                operator.actions.allow(
                        name, Optional.ofNullable(share), Optional.of(limit).filter(given -> !given.isEmpty()));
            }
            if (group != null) {
                operator.actions.setGroup(name, group);
            }
            if (spool != null) {
                operator.actions.limitSpool(name, spoolBytes);
            }
            operator.askPeer();
            long usualSpool = operator.folder.settings().spool().userBytes();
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
                            Math.round(recentUse.getOrDefault(user, 0.0) / 36) / 100.0,
                            tables.controls().spoolLimit(user).orElse(usualSpool) / 1e9));
                }
            });
        }
        format.print(
                List.of("user", "share", "limit", "group", "recent_core_hours", "spool_limit_gb"),
                rows,
                "No users yet. Invite one with `favor peer invite user NAME`.");
        return 0;
    }

    private Optional<Long> spoolBytes() {
        try {
            return Optional.ofNullable(spool)
                    .filter(size -> !size.equals("default"))
                    .map(SpoolSettings::limit);
        } catch (IllegalArgumentException e) {
            throw new FavorException("--spool: " + e.getMessage(), e);
        }
    }
}
