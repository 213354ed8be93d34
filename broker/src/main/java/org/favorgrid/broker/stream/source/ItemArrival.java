package org.favorgrid.broker.stream.source;

/**
 * An event from a stream's source: a new line, a finished file, or a file that has gone. Times are by
 * {@code EventLoop#now}, and the problem is empty unless the item cannot be used.
 */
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
