package org.favorgrid.cli.lab;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.protocol.LabId;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code favor peer ledger}. */
@Command(
        name = "ledger",
        description =
                "Show what this lab gave to and received from each other lab, and the balance that it still owes, in core-seconds.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer ledger --csv > favors.csv")
final class LedgerCommand implements Callable<Integer> {
    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    /** To the millisecond, and never in exponent form. */
    static BigDecimal rounded(double coreSeconds) {
        return BigDecimal.valueOf(coreSeconds).setScale(3, RoundingMode.HALF_EVEN);
    }

    @Override
    public Integer call() throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession();
                LedgerDatabase books = operator.folder.ledger()) {
            MemberDirectory members = operator.members();
            Set<LabId> labs = new LinkedHashSet<>();
            operator.memberDatabase.with(tables -> tables.labs().all()).forEach(lab -> labs.add(lab.id()));
            labs.addAll(books.storedAccounts().keySet());
            for (LabId lab : labs) {
                LabAccount account = books.account(lab);
                rows.add(List.of(
                        format.name(members.lab(lab)),
                        rounded(account.given()),
                        rounded(account.received()),
                        rounded(account.balance()),
                        rounded(account.standing())));
            }
        }
        format.print(
                List.of("lab", "given", "received", "balance", "standing"),
                rows,
                "No other labs yet. Invite one with `favor peer invite lab NAME`.");
        return 0;
    }
}
