package org.favorgrid.jobspec.windows;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Glob;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.TaskShell;

/** Finds the words of a command for cmd or PowerShell that may be paths in the task's folder. */
public final class WindowsWords {
    private static final Pattern CMD_TOKEN = Pattern.compile("(?:\"[^\"]*+\"?|\\^.|[^\\s\"&|<>(),;=^])++|>>?&?|[&|(]");
    private static final Pattern POWERSHELL_TOKEN =
            Pattern.compile("(?:\"[^\"]*+\"?|'[^']*+'?|`.|[^\\s\"'&|<>(){},;=`])++|>>?&?|[&|(;{\\n]");
    private static final Pattern CMD_QUOTING = Pattern.compile("\"([^\"]*+)\"?|\\^(.)");
    private static final Pattern POWERSHELL_QUOTING = Pattern.compile("\"([^\"]*+)\"?|`(.)|'([^']*+)'?");

    private WindowsWords() {}

    /** Each is a program, a word, or the target of a redirection. Words with a variable or a drive are left out, as is what echo prints. */
    public static List<PathMention> mentions(TaskShell shell, String command) {
        boolean isCmd = shell != TaskShell.POWERSHELL;
        List<PathMention> found = new ArrayList<>();
        String before = "&";
        boolean isEcho = false;
        for (Matcher token = (isCmd ? CMD_TOKEN : POWERSHELL_TOKEN).matcher(command); token.find(); ) {
            String word = (isCmd ? CMD_QUOTING : POWERSHELL_QUOTING)
                    .matcher(token.group())
                    .replaceAll(isCmd ? "$1$2" : "$1$2$3");
            String path = word.replace('\\', '/').replaceFirst("^(\\./)++", "");
            boolean isOperator = token.group().matches(">>?&?|[&|(;{\\n]");
            PathMention.Use use = use(before);
            isEcho = use == PathMention.Use.PROGRAM ? word.matches("(?i)@?echo") : isEcho;
            if (!isOperator
                    && !(isEcho && use.mayRead())
                    && !before.endsWith(">&")
                    && JobPaths.isPlain(path)
                    && !path.equalsIgnoreCase("nul")
                    && !path.matches("(?s)[A-Za-z]++:.*|.*" + (isCmd ? "%" : "\\$") + ".*")) {
                found.add(new PathMention(Glob.escape(path), use));
            }
            before = token.group();
        }
        return found;
    }

    private static PathMention.Use use(String before) {
        return switch (before.toLowerCase(Locale.ROOT)) {
            case ">" -> PathMention.Use.WRITE;
            case ">>" -> PathMention.Use.APPEND;
            case "&", "|", "(", ";", "{", "\n", "call" -> PathMention.Use.PROGRAM;
            case "md", "mkdir" -> PathMention.Use.MKDIR;
            default -> PathMention.Use.WORD;
        };
    }
}
