package org.favorgrid.base;

import java.util.List;

/**
 * Matches names and paths against bash's patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [!x]},
 * {@code [[:digit:]]} and escapes.
 */
public final class Glob {
    private Glob() {}

    /** The pattern that matches this text alone. */
    public static String escape(String literal) {
        if (literalStart(literal).length() == literal.length()) {
            return literal;
        }
        var glob = new StringBuilder(literal.length());
        for (int i = 0; i < literal.length(); i++) {
            char c = literal.charAt(i);
            if (isSpecial(c)) {
                glob.append('\\');
            }
            glob.append(c);
        }
        return glob.toString();
    }

    /** Whether there is an unescaped wildcard. As in bash, a '[' that is never closed is plain text. */
    public static boolean isPattern(String glob) {
        if (literalStart(glob).length() == glob.length()) {
            return false;
        }
        int lastClose = glob.lastIndexOf(']');
        for (int i = 0; i < glob.length(); i = afterCharacter(glob, i)) {
            char c = glob.charAt(i);
            if (c == '*' || c == '?' || (c == '[' && i < lastClose && closingBracket(glob, i) >= 0)) {
                return true;
            }
        }
        return false;
    }

    public static String unescape(String glob) {
        if (glob.indexOf('\\') < 0) {
            return glob;
        }
        var literal = new StringBuilder(glob.length());
        for (int i = 0; i < glob.length(); i = afterCharacter(glob, i)) {
            literal.appendCodePoint(characterAt(glob, i));
        }
        return literal.toString();
    }

    /** The text that all its matches start with. */
    public static String literalStart(String glob) {
        int end = 0;
        while (end < glob.length() && !isSpecial(glob.charAt(end))) {
            end++;
        }
        return glob.substring(0, end);
    }

    /** The text that all its matches end with. */
    public static String literalEnd(String glob) {
        int start = glob.length();
        while (start > 0 && !isSpecial(glob.charAt(start - 1))) {
            start--;
        }
        return glob.substring(start);
    }

    /** Matches one path component. Wildcards do not match a leading dot. */
    public static boolean matchesName(String glob, String name) {
        if (name.startsWith(".") && !glob.startsWith(".") && !glob.startsWith("\\.")) {
            return false;
        }
        // Only the latest star ever needs to take more, which keeps the time at pattern times name.
        int afterStar = -1;
        int starEnd = 0;
        int g = 0;
        int n = 0;
        while (n < name.length()) {
            if (glob.startsWith("*", g)) {
                afterStar = ++g;
                starEnd = n;
                continue;
            }
            g = g < glob.length() ? matchOne(glob, g, name.codePointAt(n)) : -1;
            if (g >= 0) {
                n = name.offsetByCodePoints(n, 1);
            } else if (afterStar >= 0) {
                starEnd = name.offsetByCodePoints(starEnd, 1);
                g = afterStar;
                n = starEnd;
            } else {
                return false;
            }
        }
        while (glob.startsWith("*", g)) {
            g++;
        }
        return g == glob.length();
    }

    /** Whether the pattern matches the '/'-separated path or one of its parent folders. */
    public static boolean covers(String glob, String path) {
        if (glob.startsWith("/") != path.startsWith("/")) {
            return false;
        }
        String[] names = path.split("/", -1);
        int next = path.startsWith("/") ? 1 : 0;
        for (String component : glob.split("/", -1)) {
            if (!component.isEmpty() && (next == names.length || !matchesName(component, names[next++]))) {
                return false;
            }
        }
        return true;
    }

    public static boolean anyCovers(List<String> globs, String path) {
        return globs.stream().anyMatch(glob -> covers(glob, path));
    }

    /** The index after the element at {@code at} if it matches the character, or else -1. */
    private static int matchOne(String glob, int at, int c) {
        int close = glob.charAt(at) == '[' ? closingBracket(glob, at) : -1;
        if (close >= 0) {
            return inBrackets(glob, at, close, c) ? close + 1 : -1;
        }
        return glob.charAt(at) == '?' || characterAt(glob, at) == c ? afterCharacter(glob, at) : -1;
    }

    private static int closingBracket(String glob, int open) {
        int first = firstMember(glob, open);
        int i = first;
        while (i < glob.length() && glob.charAt(i) != '/') {
            if (glob.charAt(i) == ']' && i > first) {
                return i;
            }
            i = Math.max(afterClass(glob, i), afterCharacter(glob, i));
        }
        return -1;
    }

    private static boolean inBrackets(String glob, int open, int close, int c) {
        int i = firstMember(glob, open);
        boolean negated = i > open + 1;
        boolean found = false;
        while (i < close && !found) {
            int afterClass = afterClass(glob, i);
            if (afterClass >= 0) {
                found = inClass(glob.substring(i + 2, afterClass - 2), c);
                i = afterClass;
                continue;
            }
            int low = characterAt(glob, i);
            int high = low;
            i = afterCharacter(glob, i);
            if (i + 1 < close && glob.charAt(i) == '-') {
                high = characterAt(glob, i + 1);
                i = afterCharacter(glob, i + 1);
            }
            found = low <= c && c <= high;
        }
        return found != negated;
    }

    private static int firstMember(String glob, int open) {
        return glob.startsWith("!", open + 1) || glob.startsWith("^", open + 1) ? open + 2 : open + 1;
    }

    private static int afterClass(String glob, int at) {
        if (!glob.startsWith("[:", at)) {
            return -1;
        }
        int i = at + 2;
        while (i < glob.length() && Character.isLetter(glob.charAt(i))) {
            i++;
        }
        return glob.startsWith(":]", i) ? i + 2 : -1;
    }

    private static boolean inClass(String name, int c) {
        return switch (name) {
            case "alnum" -> Character.isLetterOrDigit(c);
            case "alpha" -> Character.isLetter(c);
            case "ascii" -> c < 128;
            case "blank" -> c == ' ' || c == '\t';
            case "cntrl" -> Character.isISOControl(c);
            case "digit" -> c >= '0' && c <= '9';
            case "graph" -> !Character.isISOControl(c) && !Character.isWhitespace(c);
            case "lower" -> Character.isLowerCase(c);
            case "print" -> !Character.isISOControl(c);
            case "punct" -> inClass("graph", c) && !inClass("alnum", c);
            case "space" -> Character.isWhitespace(c);
            case "upper" -> Character.isUpperCase(c);
            case "word" -> c == '_' || inClass("alnum", c);
            case "xdigit" -> c < 128 && Character.digit(c, 16) >= 0;
            default -> false;
        };
    }

    private static int characterAt(String glob, int at) {
        return glob.codePointAt(afterEscape(glob, at));
    }

    private static int afterCharacter(String glob, int at) {
        return afterEscape(glob, at) + Character.charCount(characterAt(glob, at));
    }

    private static int afterEscape(String glob, int at) {
        return glob.charAt(at) == '\\' && at + 1 < glob.length() ? at + 1 : at;
    }

    private static boolean isSpecial(char c) {
        return c == '\\' || c == '*' || c == '?' || c == '[' || c == ']';
    }
}
