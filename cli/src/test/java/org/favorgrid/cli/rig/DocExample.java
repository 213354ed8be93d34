package org.favorgrid.cli.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The examples in the docs, so that tests run the very lines that users read. */
public final class DocExample {
    private DocExample() {}

    /** The first block of code in that language below a heading of a page in docs/. */
    public static String of(String page, String heading, String language) throws IOException {
        Matcher block = Pattern.compile(
                        "(?ms)^#+ " + Pattern.quote(heading) + "$.*?^```" + Pattern.quote(language) + "\n(.*?)^```$")
                .matcher(Files.readString(Rig.CHECKOUT.resolve("docs").resolve(page)));
        if (!block.find()) {
            throw new AssertionError(page + " has no " + language + " example below " + heading);
        }
        return block.group(1);
    }
}
