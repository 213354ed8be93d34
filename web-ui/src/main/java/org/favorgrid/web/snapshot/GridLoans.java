package org.favorgrid.web.snapshot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;

/**
 * The labs of the grid and the loans between them. This lab knows its own loans, and takes each lender's word for the
 * rest.
 */
record GridLoans(List<LabRow> labs, List<LabRow.Loan> loans) {
    static GridLoans of(LabId self, PeerView view, ReachReport reach, MemberSnapshot members, ViewerRights rights) {
        String name = members.directory().lab();
        Map<LabId, String> names = new HashMap<>();
        view.labs().forEach(lab -> names.put(lab.status().id(), lab.status().name()));
        List<LabRow.Loan> loans = new ArrayList<>();
        for (PeerView.Lab lab : view.labs()) {
            LabStatus.Lab other = lab.status();
            loans.add(new LabRow.Loan(name, other.name(), other.slotsLent()));
            loans.add(new LabRow.Loan(other.name(), name, other.slotsBorrowed()));
            for (LabActivity.Loan loan : activity(lab).loans()) {
                if (names.containsKey(loan.borrower()) && !loan.borrower().equals(other.id())) {
                    loans.add(new LabRow.Loan(other.name(), names.get(loan.borrower()), loan.slots()));
                }
            }
        }
        loans.removeIf(loan -> loan.slots() == 0);
        loans.sort(Comparator.comparingInt(loan -> -loan.slots()));
        Map<String, Long> lends = sums(loans, LabRow.Loan::lender);
        Map<String, Long> borrows = sums(loans, LabRow.Loan::borrower);

        List<LabRow> labs = new ArrayList<>();
        LabActivity own = view.activity();
        labs.add(new LabRow(
                self.hex(),
                name,
                true,
                true,
                true,
                true,
                LabRow.Acceptance.SETTLED,
                "",
                rights.either(
                        reach.self().text(),
                        reach.cutOff()
                                ? "only by the links that it dials"
                                : reach.self().brief()),
                own.workers(),
                own.slots(),
                own.slotsBusy(),
                view.jobs().stream()
                        .anyMatch(job ->
                                job.lab().equals(self) && !job.hindrance().isEmpty()),
                lends.getOrDefault(name, 0L),
                borrows.getOrDefault(name, 0L),
                0,
                0,
                0));
        for (PeerView.Lab lab : view.labs()) {
            LabStatus.Lab other = lab.status();
            LabActivity said = activity(lab);
            ReachReport.Way way = reach.of(other.id());
            labs.add(new LabRow(
                    other.id().hex(),
                    other.name(),
                    false,
                    other.online(),
                    other.accepted(),
                    other.lendsTo(),
                    Optional.ofNullable(members.relations().get(other.id()))
                            .map(LabRow.Acceptance::of)
                            .orElse(LabRow.Acceptance.SETTLED),
                    other.problem().isEmpty() ? "" : rights.either(other.problem(), "it cannot be reached"),
                    other.problem().isEmpty() ? rights.either(way.text(), way.brief()) : "",
                    said.workers(),
                    said.slots(),
                    Math.min(said.slots(), said.slotsBusy()),
                    lab.wantsSlots(),
                    lends.getOrDefault(other.name(), 0L),
                    borrows.getOrDefault(other.name(), 0L),
                    other.given(),
                    other.received(),
                    other.balance()));
        }
        labs.sort(Comparator.comparing((LabRow lab) -> !lab.self())
                .thenComparing(lab -> !lab.accepted() && !lab.acceptance().hasAcceptedUs())
                .thenComparing(lab -> !lab.online())
                .thenComparing(LabRow::name));
        return new GridLoans(labs, loans);
    }

    private static LabActivity activity(PeerView.Lab lab) {
        return lab.status().online() ? lab.activity() : LabActivity.NONE;
    }

    private static Map<String, Long> sums(List<LabRow.Loan> loans, Function<LabRow.Loan, String> side) {
        return loans.stream().collect(Collectors.groupingBy(side, Collectors.summingLong(LabRow.Loan::slots)));
    }
}
