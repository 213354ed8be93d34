package org.favorgrid.client.debug;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Hashes;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.plan.EnvironmentChangeDetector;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.FolderAccess;

/**
 * What the latest run of a job gave all its tasks, kept beside its journal. A variable from the user's environment may be a secret, so
 * only a hash of it is kept, unless it says where software is.
 *
 * @param given the variables that {@code --env} gave a value
 * @param passed the hashes of the user's variables that {@code --env} passed on
 * @param inherited the hashes of the user's own variables that local tasks inherited
 * @param software the values of PATH and of the variables that interpreters read, for local tasks
 * @param softwarePaths the values of {@code --software}
 */
public record RunSettings(
        FolderAccess.Mode mode,
        boolean onGrid,
        String setup,
        Map<String, String> given,
        Map<String, String> passed,
        Map<String, String> inherited,
        Map<String, String> software,
        List<String> softwarePaths) {
    private static final int VERSION = 1;

    public static RunSettings of(JobRequest request) {
        Map<String, String> usersOwn = request.usersEnvironment();
        Map<String, String> given = new TreeMap<>();
        Map<String, String> passed = new TreeMap<>();
        request.environment().forEach((name, value) -> {
            if (value.equals(usersOwn.get(name))) {
                passed.put(name, hash(value));
            } else {
                given.put(name, value);
            }
        });
        Map<String, String> inherited = new TreeMap<>();
        Map<String, String> software = new TreeMap<>();
        if (!request.isSealed()) {
            inherited.putAll(EnvironmentChangeDetector.describe(request, 0).variables());
            inherited.keySet().removeIf(RunSettings::isOfSoftware);
            software.putAll(usersOwn);
            software.keySet().removeIf(name -> !isOfSoftware(name));
        }
        return new RunSettings(
                request.mode(),
                request.onGrid(),
                request.setup(),
                given,
                passed,
                inherited,
                software,
                request.software().stream().map(Path::toString).toList());
    }

    static RunSettings read(JobStateDirectory job) throws IOException {
        var stored = new Properties();
        if (!Files.exists(job.settings())) {
            throw new FavorException(
                    "this machine has no record of that job's options. Run or submit the job from here once more.");
        }
        try (Reader in = Files.newBufferedReader(job.settings())) {
            stored.load(in);
            FormatVersion.refuseNewer(
                    job.settings().toString(), Integer.parseInt(stored.getProperty("version", "")), VERSION);
            return new RunSettings(
                    FolderAccess.Mode.valueOf(stored.getProperty("mode", "")),
                    Boolean.parseBoolean(stored.getProperty("onGrid")),
                    stored.getProperty("setup", ""),
                    section(stored, "given."),
                    section(stored, "passed."),
                    section(stored, "inherited."),
                    section(stored, "software."),
                    List.copyOf(section(stored, "path.").keySet()));
        } catch (IllegalArgumentException e) {
            throw new FavorException(job.settings() + " is damaged. Run the job again, which writes it anew.", e);
        }
    }

    /** Does not flush it, since every run writes it anew. */
    public void write(JobStateDirectory job) throws IOException {
        var stored = new Properties();
        stored.putAll(Map.of("version", "" + VERSION, "mode", mode.name(), "onGrid", "" + onGrid, "setup", setup));
        Map.of("given.", given, "passed.", passed, "inherited.", inherited, "software.", software)
                .forEach((prefix, section) ->
                        section.forEach((name, value) -> stored.setProperty(prefix + name, value)));
        softwarePaths.forEach(path -> stored.setProperty("path." + path, ""));
        try (Writer out = Files.newBufferedWriter(job.settings())) {
            stored.store(out, null);
        }
    }

    /** Returns the names of the user's variables that tasks had, and that are unset or have another value in this environment. */
    List<String> differences(Map<String, String> usersOwn) {
        NavigableMap<String, String> then = new TreeMap<>(inherited);
        then.putAll(passed);
        usersOwn.forEach((name, value) -> then.remove(name, hash(value)));
        return List.copyOf(then.keySet());
    }

    static boolean isOfSoftware(String variable) {
        return variable.equals("PATH") || EnvironmentChangeDetector.isReadByAll(variable);
    }

    private static String hash(String value) {
        return Long.toHexString(Hashes.of(value));
    }

    private static Map<String, String> section(Properties stored, String prefix) {
        Map<String, String> section = new TreeMap<>();
        stored.stringPropertyNames().stream()
                .filter(key -> key.startsWith(prefix))
                .forEach(key -> section.put(key.substring(prefix.length()), stored.getProperty(key)));
        return section;
    }
}
