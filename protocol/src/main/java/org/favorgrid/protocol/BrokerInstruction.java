package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/** An instruction from a broker to a worker. */
public sealed interface BrokerInstruction {
    /** Comes before the first attempt on a lease. Repeated, it keeps a spare slot from being handed back as unused. */
    record Configure(Lease lease, TaskSettings setting) implements BrokerInstruction {}

    record Run(Lease lease, Attempt attempt) implements BrokerInstruction {}

    /** Takes an attempt back if it has not started or, with {@code kill}, in any case. */
    record Withdraw(AttemptId attempt, boolean kill) implements BrokerInstruction {}

    /** The result is journalled or unwanted, so the worker may forget it. */
    record Forget(AttemptId attempt, Verdict verdict) implements BrokerInstruction {
        /** What the broker made of the result. The peers on the way keep their books by it. */
        public enum Verdict {
            /** It has just become its task's result or checkpoint. */
            USED,
            /** It was its task's result already, and its worker has repeated it. */
            USED_EARLIER,
            /** The work was done as asked, but it was void or only a check. */
            UNUSED,
            REJECTED
        }

        public Forget(AttemptId attempt, boolean used) {
            this(attempt, used ? Verdict.USED : Verdict.REJECTED);
        }

        /** Whether the worker's lab has earned a favor for it. */
        public boolean accepted() {
            return verdict != Verdict.REJECTED;
        }
    }

    /** Comes before {@link Forget}: these blobs of the result are a later task's inputs, and worth caching. */
    record Keep(AttemptId attempt, List<Blob> blobs) implements BrokerInstruction {
        public Keep {
            blobs = List.copyOf(blobs);
            Require.that(blobs.size() <= Limits.ENTRIES_IN_MESSAGE, "too many blobs to keep");
        }
    }

    record Reply(long id, FolderQuery.Answer answer) implements BrokerInstruction {}
}
