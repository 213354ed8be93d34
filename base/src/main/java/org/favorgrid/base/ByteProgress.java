package org.favorgrid.base;

/** Is told how far a long transfer, or other work on many bytes, has come. Any thread may call it, and often. */
@FunctionalInterface
public interface ByteProgress {
    ByteProgress UNWATCHED = (what, done, total) -> {};

    /** The work is over when all is done. It is named as in "Packing software". */
    void report(String what, long done, long total);
}
