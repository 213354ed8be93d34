package org.favorgrid.base;

/** A fast, non-cryptographic 64-bit hash of a text. Journals hold its values, so it must stay as it is. */
public final class Hashes {
    private Hashes() {}

    /** FNV-1a over the text's characters, with its high bits folded into the low ones. */
    public static long of(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        hash = (hash ^ (hash >>> 32)) * 0x9e3779b97f4a7c15L;
        return hash ^ (hash >>> 29);
    }
}
