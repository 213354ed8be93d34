package org.favorgrid.client.fetch;

import java.util.Optional;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.JobResult;
import org.favorgrid.store.FileState;

/** Decides what becomes of one result at home. It does no I/O, and sees only the facts given. */
final class LandingRules {
    enum Action {
        NONE,
        /** The folder has it, and the lab does not know that yet. */
        CONFIRM,
        /** It takes the place of what is there, if anything is. */
        PLACE,
        APPEND,
        /** What is there is the user's, and stays. */
        REFUSE
    }

    static final String NOTHING = ManifestEntry.deleted("x").content();

    private LandingRules() {}

    /** @param now what is at the result's path, as {@link ManifestEntry#content}, or any other text if it is no version that the lab knows */
    static Action decide(JobResult result, String destination, FileState.Type type, String now) {
        String wanted = result.entry().content();
        String submitted = result.submitted().content();
        Optional<FetchReceipt> latest = result.latest(destination);
        boolean hasLanded = latest.filter(receipt -> receipt.done()
                        && receipt.content().equals(wanted)
                        && (receipt.basis().equals(result.basis()) || wanted.equals(submitted)))
                .isPresent();
        boolean wasFetched =
                result.receipts().stream().anyMatch(receipt -> receipt.content().equals(now));
        if (result.takenBack()) {
            // A file that is missing or edited is as the user wants it.
            boolean isFetchedVersion =
                    wasFetched && (type != FileState.Type.MISSING || (latest.isPresent() && !hasLanded));
            return now.equals(wanted)
                    ? latest.isPresent() && !hasLanded ? Action.CONFIRM : Action.NONE
                    : isFetchedVersion ? Action.PLACE : Action.NONE;
        }
        if (result.appended() && type == FileState.Type.FILE) {
            boolean isOutdated = !now.equals(submitted)
                    && latest.filter(receipt -> receipt.content().equals(now)
                                    && !receipt.basis().equals(result.basis()))
                            .isPresent();
            if (isOutdated) {
                return Action.PLACE;
            }
            if (result.tail().size() == 0) {
                return hasLanded ? Action.NONE : Action.CONFIRM;
            }
            // Equal contents are not enough, since another job may have appended the same lines.
            return hasLanded && !now.equals(submitted) ? Action.NONE : Action.APPEND;
        }
        if (now.equals(wanted)) {
            return hasLanded ? Action.NONE : Action.CONFIRM;
        }
        if (type == FileState.Type.MISSING || now.equals(submitted) || wasFetched) {
            return Action.PLACE;
        }
        return hasLanded ? Action.NONE : Action.REFUSE;
    }

    /** Whether a file of this size could be a version that the lab knows, so that its content matters. */
    static boolean couldBeKnown(JobResult result, long size) {
        return size == result.entry().blob().size()
                || size == result.submitted().blob().size()
                || result.receipts().stream().anyMatch(receipt -> receipt.size() == size);
    }
}
