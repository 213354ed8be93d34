package org.favorgrid.jobspec.jdf;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.jdf.JdfClauses.Copy;
import org.favorgrid.jobspec.jdf.JdfClauses.Verb;
import org.favorgrid.protocol.JobPaths;

/**
 * The local and the remote path of one JDF transfer. In both, {@link #WORKER} stands for {@code $PROC}.
 *
 * @param home absolute, or relative to the job folder
 * @param there a plain path in the task's folder, which holds the playpen and the storage side by side
 */
record JdfTransferPaths(Copy copy, String home, String there) {
    static final String PLAYPEN = "playpen";
    static final String STORAGE = "storage";
    static final String WORKER = TaskTransfers.Fetch.WORKER;

    private static final Pattern AREA = Pattern.compile("\\$(PLAYPEN|STORAGE)(?:/|$)");

    /** A destination that is plainly a folder takes the file under its own name. */
    static JdfTransferPaths of(Copy copy, JdfNumbers numbers) {
        String home = filled(copy.local(), numbers);
        String remote = filled(copy.remote(), numbers);
        String area = copy.verb() == Verb.STORE ? STORAGE : PLAYPEN;
        Matcher named = AREA.matcher(remote);
        if (named.lookingAt()) {
            area = named.group(1).toLowerCase(Locale.ROOT);
            remote = "./" + remote.substring(named.end());
        }
        if (copy.verb() != Verb.GET && isFolder(remote)) {
            remote += "/" + JobPaths.name(Path.of(home).toString());
        }
        String there = Path.of(area, remote).normalize().toString();
        if (remote.startsWith("/") || !there.startsWith(area + "/") || !JobPaths.isPlain(there)) {
            throw new JdfSyntaxException(
                    copy.line(),
                    "`%s` is no file inside the %s. Give a relative path, or one that starts with $PLAYPEN or $STORAGE, and do not leave it with .."
                            .formatted(Texts.brief(copy.remote(), 80), area));
        }
        return new JdfTransferPaths(
                copy, copy.verb() == Verb.GET && isFolder(home) ? home + "/" + JobPaths.name(there) : home, there);
    }

    static String filled(String text, JdfNumbers numbers) {
        return text.replace("$JOB", Integer.toString(numbers.job()))
                .replace("$TASK", Integer.toString(numbers.task()))
                .replace("$PROC", WORKER);
    }

    private static boolean isFolder(String path) {
        return path.endsWith("/") || JobPaths.name(path).equals(".");
    }

    /** Whether it is the same on every worker. */
    boolean isFixed() {
        return copy.guard().isEmpty() && !there.contains(WORKER) && (copy.verb() == Verb.GET || !home.contains(WORKER));
    }

    boolean overlaps(String path) {
        return JobPaths.isWithin(path, there) || JobPaths.isWithin(there, path);
    }
}
