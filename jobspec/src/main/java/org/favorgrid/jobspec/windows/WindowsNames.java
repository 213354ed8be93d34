package org.favorgrid.jobspec.windows;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.JobPaths;

/** The rules for names of files on Windows. */
public final class WindowsNames {
    private static final Pattern DEVICE =
            Pattern.compile("(?is)(con|prn|aux|nul|(com|lpt)[1-9\u00B9\u00B2\u00B3]) *+(\\..*)?");

    private WindowsNames() {}

    /** Says why Windows cannot hold a path of the job folder, if it cannot. */
    public static Optional<String> objection(String path) {
        if (path.indexOf('\\') >= 0) {
            return Optional.of("it has a backslash; outside the command, write / between folders");
        }
        for (int at = 0; at < path.length(); at++) {
            char c = path.charAt(at);
            if (c < ' ' || JobPaths.isRawByte(c)) {
                return Optional.of("it has a control character, or is not UTF-8");
            }
            if ("<>:\"|?*".indexOf(c) >= 0) {
                return Optional.of("it has the character " + c);
            }
        }
        for (String name : path.split("/", -1)) {
            if (name.endsWith(".") || name.endsWith(" ")) {
                return Optional.of("a name in it ends with a dot or a space");
            }
            Matcher device = DEVICE.matcher(name);
            if (device.matches()) {
                return Optional.of(device.group(1) + " is the name of a device there");
            }
        }
        return Optional.empty();
    }

    /** Returns the path, or throws an IllegalArgumentException if Windows cannot hold it. */
    public static String checked(String path) {
        objection(path).ifPresent(why -> {
            throw new IllegalArgumentException("Windows cannot hold the name '%s': %s. Rename it, or leave it out"
                    .formatted(Texts.brief(path, 200), why));
        });
        return path;
    }

    /** A text that is equal for paths that are one file on Windows, which compares them character by character. */
    public static String folded(String path) {
        char[] letters = path.toCharArray();
        for (int at = 0; at < letters.length; at++) {
            letters[at] = Character.toUpperCase(letters[at]);
        }
        return new String(letters);
    }
}
