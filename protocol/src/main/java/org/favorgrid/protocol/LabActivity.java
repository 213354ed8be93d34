package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/**
 * A lab's numbers of workers and slots, and its largest loans, for other labs' web pages. No decision rests on them.
 */
public record LabActivity(int workers, int slots, int slotsBusy, List<Loan> loans) {
    public static final LabActivity NONE = new LabActivity(0, 0, 0, List.of());
    public static final int MAX_LOANS = 4;

    /** That lab holds so many of its slots. */
    public record Loan(LabId borrower, int slots) {
        public Loan {
            Require.that(slots > 0, "an empty loan");
        }
    }

    public LabActivity {
        loans = List.copyOf(loans);
        Require.that(workers >= 0 && slots >= 0 && slotsBusy >= 0 && loans.size() <= MAX_LOANS, "bad activity");
    }
}
