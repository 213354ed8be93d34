package org.favorgrid.broker.stream.source;

/**
 * An event from a stream's source: a new line, a finished file, or a file that has gone. Times are by
 * {@code EventLoop#now}, and the problem is empty unless the item cannot be used.
 */
public sealed interface ItemArrival {
    /**
     * A line of input.
     *
     * @param number the line's position among the lines that are not blank
     * @param hash the hash of all those lines up to and including this one
     */
    record Line(String text, long number, long hash, long at, String problem) implements ItemArrival {}

    /** A file that is no longer being written. */
    record Complete(String path, String stamp, String digest, long at, String problem) implements ItemArrival {}

    record Gone(String path) implements ItemArrival {}
}
