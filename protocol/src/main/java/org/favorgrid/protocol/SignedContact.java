package org.favorgrid.protocol;

import java.util.Base64;
import org.favorgrid.base.Require;

/**
 * A {@link LabContact} with its lab's certificates and signature, as it is sent and stored. Anyone may pass it on, and
 * nothing in it is believed until module {@code identity} has verified it.
 */
public record SignedContact(Bytes bytes) {
    /** Room for the deepest chain of admissions, and the most addresses with the longest names. */
    public static final int MAX_BYTES = 32 * 1024;

    public SignedContact {
        Require.that(bytes.array().length <= MAX_BYTES, "the announcement is too long");
    }

    /** Reads what {@link #text} wrote, even if a mail program has broken it into lines. */
    public static SignedContact parse(String text) {
        return new SignedContact(new Bytes(Base64.getUrlDecoder().decode(text.replaceAll("[\\s>]", ""))));
    }

    /** Returns one word, for a file or a mail. */
    public String text() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }
}
