package org.favorgrid.peer.accounting;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.members.MemberDirectory;

/** Sums the accounts of a period by user, group, pool or lab. Each account is in exactly one row, so the rows add up to the total. */
public record UsageReport(List<Column> columns, List<Row> rows, UsageAmount total) {
    private static final String NO_GROUP = "(none)";
    private static final String OTHER_LABS = "(other labs)";

    /** What use can be summed by. */
    public enum Column {
        USER,
        GROUP,
        POOL,
        /** The user's lab. */
        LAB,
        /** The worker's lab. It always comes with {@link #LAB}, which tells what was lent from what was borrowed. */
        RAN_IN;

        /** Reads a list such as "group,user". */
        public static List<Column> parse(List<String> words) {
            return words.stream()
                    .flatMap(word -> switch (word.strip()) {
                        case "user" -> Stream.of(USER);
                        case "group" -> Stream.of(GROUP);
                        case "pool" -> Stream.of(POOL);
                        case "lab" -> Stream.of(LAB, RAN_IN);
                        default ->
                            throw new FavorException(
                                    "use cannot be summed by '%s'. Choose from user, group, pool and lab."
                                            .formatted(Texts.brief(word, 100)));
                    })
                    .distinct()
                    .toList();
        }
    }

    /** It has a name for each column. */
    public record Row(List<MemberDirectory.Name> names, UsageAmount amount) {
        public boolean namesRemovedMember() {
            return names.stream().anyMatch(MemberDirectory.Name::removed);
        }
    }

    /** The largest use comes first. With {@code anonymous}, numbers stand for users and groups. */
    public static UsageReport of(
            Map<UsageAccount, UsageAmount> accounts, List<Column> columns, MemberDirectory members, boolean anonymous) {
        Map<List<MemberDirectory.Name>, UsageAmount> sums = new HashMap<>();
        accounts.forEach((account, amount) -> sums.merge(
                columns.stream()
                        .map(column -> name(account, column, members, anonymous))
                        .toList(),
                amount,
                UsageAmount::plus));
        return new UsageReport(
                columns,
                sums.entrySet().stream()
                        .map(sum -> new Row(sum.getKey(), sum.getValue()))
                        .sorted(Comparator.comparingLong(
                                        (Row row) -> -row.amount().coreMillis())
                                .thenComparing(row -> row.names().toString()))
                        .toList(),
                sums.values().stream().reduce(UsageAmount.NONE, UsageAmount::plus));
    }

    private static MemberDirectory.Name name(
            UsageAccount account, Column column, MemberDirectory members, boolean anonymous) {
        boolean ownUser = account.lab().equals(members.self());
        return switch (column) {
            case USER -> {
                MemberDirectory.Name user = members.user(account.lab(), account.user());
                String lab = members.lab(account.lab()).text();
                yield ownUser
                        ? user.withText(anonymous ? members.anonymousUser(account.user()) : account.user())
                        : user.withText(anonymous ? "Users of " + lab : account.user() + "@" + lab);
            }
            case GROUP ->
                MemberDirectory.Name.of(
                        !ownUser
                                ? OTHER_LABS
                                : account.group().isEmpty()
                                        ? NO_GROUP
                                        : anonymous ? members.anonymousGroup(account.group()) : account.group());
            case POOL -> MemberDirectory.Name.of(account.lender().equals(members.self()) ? account.pool() : OTHER_LABS);
            case LAB -> members.lab(account.lab());
            case RAN_IN -> members.lab(account.lender());
        };
    }
}
