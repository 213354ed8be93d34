package org.favorgrid.protocol;

import java.util.List;

/**
 * What all tasks of a job share.
 *
 * @param folder the job folder's absolute path at home
 * @param needsOwnPath some command cares where the job folder is
 * @param environment as {@code NAME=value}
 * @param outputs the patterns of {@code -o}; none means every change
 * @param timeoutMillis zero for no limit
 */
public record Setting(
        String name,
        String folder,
        boolean needsOwnPath,
        List<String> environment,
        List<String> outputs,
        long timeoutMillis,
        int umask) {
    public Setting {
        environment = List.copyOf(environment);
        outputs = List.copyOf(outputs);
        Require.that(
                folder.equals("/") || (folder.startsWith("/") && JobPaths.isPlain(folder.substring(1))),
                "bad job folder");
        Require.that(
                environment.stream().allMatch(pair -> pair.indexOf('=') > 0 && pair.indexOf('\0') < 0), "bad variable");
        Require.that(name.indexOf('\0') < 0 && timeoutMillis >= 0 && (umask & ~0777) == 0, "bad setting");
    }
}
