package org.favorgrid.peer.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageReportTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "user | false | ana 12; bo@beta (removed) 2; cy (removed) 1",
                "user | true | User 1 12; Users of beta (removed) 2; User 2 (removed) 1",
                "group | false | optics 12; (other labs) 2; (none) 1",
                "group | true | Group 1 12; (other labs) 2; (none) 1",
                "pool | false | gpu 11; (other labs) 4",
                "lab | false | alpha/alpha 9; alpha/beta (removed) 4; beta (removed)/alpha 2"
            })
    void everyAccountIsInOneRowAndRemovedMembersKeepTheirs(String by, boolean anonymous, String rows) {
        LabChain alpha = LabAuthority.found("alpha").lab();
        LabChain beta = LabAuthority.found("beta").lab();
        var second = new UsageAmount(1000, 0, 0, 0, 0);
        Map<UsageAccount, UsageAmount> accounts = Map.of(
                new UsageAccount(alpha.id(), "ana", "optics", alpha.id(), "gpu"), second.times(8),
                new UsageAccount(alpha.id(), "ana", "optics", beta.id(), ""), second.times(4),
                new UsageAccount(beta.id(), "bo", "", alpha.id(), "gpu"), second.times(2),
                new UsageAccount(alpha.id(), "cy", "", alpha.id(), "gpu"), second);
        MemberDirectory members;
        try (var database = new MemberDatabase(folder.resolve("members.db"), alpha)) {
            members = database.with(tables -> {
                List.of("ana", "cy").forEach(user -> tables.members().add(user, Role.USER, user, Instant.EPOCH));
                tables.groups().assign("ana", Optional.of("optics"));
                tables.labs().meet(beta, new Address("127.0.0.1", 7400));
                tables.remove(Role.USER, "cy");
                tables.remove(Role.PEER, "beta");
                return new MemberDirectory(alpha, tables);
            });
        }

        UsageReport report = UsageReport.of(accounts, UsageReport.Column.parse(List.of(by)), members, anonymous);

        assertThat(report.total()).isEqualTo(second.times(15));
        assertThat(report.rows())
                .map(row ->
                        row.names().stream().map(MemberDirectory.Name::marked).collect(Collectors.joining("/")) + " "
                                + row.amount().coreMillis() / 1000)
                .containsExactly(rows.split("; ", -1));
    }
}
