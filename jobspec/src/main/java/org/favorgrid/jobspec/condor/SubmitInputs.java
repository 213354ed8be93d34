package org.favorgrid.jobspec.condor;

import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.JobPaths;

/** Collects the files and downloads that a submit file puts in a job's folder before its program starts. */
final class SubmitInputs {
    private static final Pattern URL = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*+)://.*", Pattern.DOTALL);
    /** A file that the task gets for itself, with a command that ends in its name. */
    record Download(List<String> command, String name) {}

    private final List<TaskTransfers.Send> sends = new ArrayList<>();
    private final List<Download> downloads = new ArrayList<>();
    private final Set<String> folders = new TreeSet<>();
    private final Path jobFolder;
    private final String initialDir;

    /** The second folder is absolute, or relative to the first. */
    SubmitInputs(Path jobFolder, String initialDir) {
        this.jobFolder = jobFolder;
        this.initialDir = initialDir;
    }

    static boolean isUrl(String name) {
        return name.contains("://") && URL.matcher(name).matches();
    }

    static String resolve(String folder, String path) {
        Require.that(!isUrl(path), "URL transfers are supported only in transfer_input_files. Name a file");
        return Path.of(folder).resolve(path).normalize().toString();
    }

    List<TaskTransfers.Send> sends() {
        return sends;
    }

    List<Download> downloads() {
        return downloads;
    }

    /** Those that have to be there, though nothing is sent in them. */
    Set<String> folders() {
        return folders;
    }

    /** Returns its name in the task's folder. */
    String add(String entry, boolean keepPath) {
        if (isUrl(entry)) {
            return download(entry);
        }
        String from = resolve(initialDir, entry);
        String to = keepPath && !entry.startsWith("/")
                ? resolve("", entry)
                : entry.endsWith("/") || JobPaths.name(entry).equals(".")
                        ? ""
                        : JobPaths.name(resolve(jobFolder.toString(), from));
        Require.that(
                to.isEmpty() || JobPaths.isPlain(to),
                "'" + Texts.brief(entry, 200)
                        + "' cannot keep its path inside the task's folder. Give a path without ..");
        sends.add(new TaskTransfers.Send(from.isEmpty() ? "." : from, to, false));
        return to;
    }

    /** Returns its name in the task's folder. Call it last, so that it stays executable if it is listed too. */
    String addProgram(String path, boolean forWindows) {
        String from = resolve("", path);
        // Windows starts a program only by its extension.
        String name = JobPaths.name(from)
                + (forWindows && !JobPaths.name(from).matches("(?s).*\\.[A-Za-z][A-Za-z0-9]*") ? ".exe" : "");
        sends.add(new TaskTransfers.Send(from, name, true));
        return name;
    }

    /** Whether something at or below this path may be there from the start. */
    boolean mayHold(String path) {
        return sends.stream()
                .anyMatch(send -> JobPaths.isWithin(path, send.to()) || JobPaths.isWithin(send.to(), path));
    }

    private String download(String url) {
        String scheme = url.substring(0, url.indexOf(':')).toLowerCase(Locale.ROOT);
        String address = url.substring(scheme.length());
        String name = JobPaths.name(StringUtils.substringBefore(url, '?'));
        Require.that(
                !name.isEmpty() && JobPaths.isPlain(name),
                Texts.brief(url, 200) + " does not end in a file's name. Name one file");
        downloads.add(new Download(
                switch (scheme) {
                    case "http", "https", "ftp" ->
                        List.of("curl", "-fsSLg", "--retry", "3", scheme + address, "-o", "./" + name);
                    case "osdf", "stash", "pelican" ->
                        List.of(
                                "pelican",
                                "object",
                                "get",
                                (scheme.equals("stash") ? "osdf" : scheme) + address,
                                "./" + name);
                    default ->
                        throw new IllegalArgumentException("URL transfers by " + scheme
                                + ":// are not supported. Download the file, and list it by its path");
                },
                name));
        return name;
    }
}
