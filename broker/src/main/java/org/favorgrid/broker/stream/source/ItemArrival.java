package org.favorgrid.broker.stream.source;

/** What a source has to say. Times are by {@code EventLoop#now}, and a problem is nothing unless the item cannot be used. */
public sealed interface ItemArrival {
    /**
     * A line of input.
     *
     * @param number among those that are not blank
     * @param hash of all up to it
     */
    record Line(String text, long number, long hash, long at, String problem) implements ItemArrival {}

    /** A file that nobody writes any more. */
    record Complete(String path, String stamp, String digest, long at, String problem) implements ItemArrival {}

    record Gone(String path) implements ItemArrival {}
}
