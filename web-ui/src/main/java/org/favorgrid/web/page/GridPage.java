package org.favorgrid.web.page;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.web.snapshot.LabRow;
import org.favorgrid.web.snapshot.LabSnapshot;

/** The page that shows which labs are up, how big they are, and who lends to whom. */
public record GridPage(
        int labsOnline,
        long slots,
        long slotsBusy,
        boolean homeOnly,
        PaginatedRows<LabRow> labs,
        List<LabRow.Loan> loans,
        @JsonIgnore GridDiagram diagram) {
    private static final int MAX_LOANS = 1000;
    private static final Map<String, Comparator<LabRow>> ORDERS = Map.of(
            "name", NaturalOrder.by(LabRow::name),
            "state", Comparator.comparing(LabRow::online),
            "allowed", Comparator.comparing(LabRow::accepted).thenComparing(LabRow::weLend),
            "hosts", Comparator.comparingInt(LabRow::workers),
            "slots", Comparator.comparingInt(LabRow::slotsBusy).thenComparingInt(LabRow::slots),
            "lends", Comparator.comparingLong(LabRow::lends),
            "borrows", Comparator.comparingLong(LabRow::borrows));

    public static GridPage of(LabSnapshot snapshot, PageQuery query) {
        List<LabRow> labs = snapshot.labs();
        return new GridPage(
                (int) labs.stream().filter(LabRow::online).count(),
                labs.stream().mapToLong(LabRow::slots).sum(),
                labs.stream().mapToLong(LabRow::slotsBusy).sum(),
                snapshot.keepsJobsHome(),
                PaginatedRows.sorted(labs.stream(), ORDERS, query),
                snapshot.loans().stream().limit(MAX_LOANS).toList(),
                GridDiagram.of(labs, snapshot.loans()));
    }

    /** Such as "4 to beta, 2 to gamma". */
    public String loansOf(LabRow lender) {
        return Texts.brief(
                loans.stream()
                        .filter(loan -> loan.lender().equals(lender.name()))
                        .map(loan -> NumberFormats.whole(loan.slots()) + " to " + loan.borrower())
                        .collect(Collectors.joining(", ")),
                80);
    }
}
