package org.favorgrid.spool.results;

import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;

/**
 * One path that a submitted job has changed, with all that decides how it lands at home.
 *
 * @param entry what the lab now has there
 * @param submitted what the user's machine had there when it last submitted the job
 * @param basis changes when the job starts afresh or another file is submitted, after which tasks append anew
 * @param named nothing was submitted there, and its task names it, which lets it replace a file that stayed at home
 * @param takenBack the job no longer has a result there, so it matters only to a folder that has fetched one
 * @param appended tasks have only added to the submitted file, and to each version of this basis that was fetched
 * @param tail if so, the bytes that follow the submitted ones
 * @param receipts the latest comes last
 */
public record JobResult(
        ManifestEntry entry,
        ManifestEntry submitted,
        String basis,
        boolean named,
        boolean takenBack,
        boolean appended,
        Blob tail,
        List<FetchReceipt> receipts) {
    public JobResult {
        Require.that(
                entry.kind() != ManifestEntry.Kind.APPENDED
                        && (!appended
                                || submitted.blob().size() + tail.size()
                                        == entry.blob().size()),
                "a result is not valid");
    }

    public String path() {
        return entry.path();
    }

    /** Returns the receipt for landing it whole. */
    public FetchReceipt receipt(String destination) {
        return receipt(destination, FetchReceipt.WHOLE, entry.blob());
    }

    public FetchReceipt receipt(String destination, long start, Blob part) {
        return new FetchReceipt(entry, destination, basis, start, part, false);
    }

    /** Returns the latest receipt of a folder. */
    public Optional<FetchReceipt> latest(String destination) {
        return receipts.stream()
                .filter(receipt -> receipt.destination().equals(destination))
                .reduce((earlier, later) -> later);
    }

    public JobResult with(List<FetchReceipt> others) {
        return new JobResult(entry, submitted, basis, named, takenBack, appended, tail, others);
    }
}
