package org.favorgrid.protocol;

import java.util.Collection;

/** Estimates how many bytes of heap a value takes, so that callers can bound how many they hold at once. */
public final class HeapEstimate {
    private static final int STRING_BYTES = 48;
    private static final int ENTRY_BYTES = 160;

    private HeapEstimate() {}

    public static long of(String text) {
        return STRING_BYTES + 2L * text.length();
    }

    public static long of(Collection<String> texts) {
        if (texts.isEmpty()) {
            return 0;
        }
        long bytes = 0;
        for (String text : texts) {
            bytes += of(text);
        }
        return bytes;
    }

    public static long of(Manifest manifest) {
        long bytes = 0;
        for (ManifestEntry entry : manifest.entries()) {
            bytes += ENTRY_BYTES + of(entry.path());
        }
        return bytes;
    }
}
