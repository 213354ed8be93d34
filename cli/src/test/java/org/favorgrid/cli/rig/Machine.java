package org.favorgrid.cli.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Someone's shell: a FAVOR_HOME, a current folder and an environment. */
public final class Machine {
    private static final String SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

    public final Path home;
    public final Path folder;
    private final Rig rig;
    private final Map<String, String> environment = new HashMap<>();

    private boolean hasFuse = true;
    private List<String> prefix = List.of();

    Machine(Rig rig, Path home, Path folder) {
        this.rig = rig;
        this.home = home;
        this.folder = folder;
    }

    public Machine with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** For a worker, unless the test has given it a worker.toml: rating it and finding its engines take seconds. */
    public Machine withoutSlowProbes() throws IOException {
        Path settings = Files.createDirectories(home).resolve("worker.toml");
        if (!Files.exists(settings)) {
            Files.writeString(settings, "builtin_probes = []\n");
        }
        return this;
    }

    /** For scripts that call `favor` by its name. */
    public Machine withFavorOnPath() throws IOException {
        Path bin = Files.createTempDirectory(rig.root(), "bin");
        FileTrees.setMode(bin, 0755);
        Files.createSymbolicLink(bin.resolve("favor"), command());
        return with("PATH", SYSTEM_PATH + ":" + bin);
    }

    /** Runs everything in that network from now on. */
    public Machine within(Network network) {
        prefix = network.prefix();
        return this;
    }

    /** For an unprivileged rig. */
    public Machine withoutFuse() {
        hasFuse = false;
        return this;
    }

    /** As on a machine that allows no user namespaces, where bubblewrap fails. */
    public Machine withoutNamespaces() throws IOException {
        Path bin = Files.createDirectories(rig.root().resolve("no-namespaces"));
        FileTrees.setMode(
                Files.writeString(bin.resolve("bwrap"), "#!/bin/sh\necho 'no user namespaces' >&2; exit 1\n"), 0755);
        return withoutFuse().with("PATH", bin + ":" + SYSTEM_PATH);
    }

    /** The same account in another folder. */
    public Machine in(Path other) throws IOException {
        var moved = new Machine(rig, home, Files.createDirectories(other));
        moved.environment.putAll(environment);
        moved.hasFuse = hasFuse;
        moved.prefix = prefix;
        return moved;
    }

    public Running favor(String... arguments) throws IOException {
        return favorWithInput("", arguments);
    }

    public Running favorWithInput(String input, String... arguments) throws IOException {
        return start(
                input,
                Stream.concat(Stream.of(command().toString()), Stream.of(arguments))
                        .toList());
    }

    private Path command() {
        return (rig.isUnprivileged() ? Account.CHECKOUT : Rig.CHECKOUT).resolve("favor");
    }

    /** Saves the lines as tasks.txt, and starts `favor run` on it. */
    public Running run(String lines, String... options) throws IOException {
        write("tasks.txt", lines);
        return again(options);
    }

    public Running again(String... options) throws IOException {
        return favor(
                Stream.concat(Stream.of("run", "tasks.txt"), Stream.of(options)).toArray(String[]::new));
    }

    public Running bash(String script) throws IOException {
        return start("", List.of("bash", "-c", script));
    }

    public JsonNode json(String... arguments) throws IOException {
        return new ObjectMapper().readTree(favor(arguments).succeeds().out());
    }

    public JsonNode status() throws IOException {
        return json("status", "tasks", "--json");
    }

    /** Reads the journal directly, which is quicker than a command when a test waits on it. */
    public JobStatus awaitJob(Predicate<JobStatus> condition) {
        JobStateDirectory job = job();
        return Rig.eventually()
                .until(job::status, status -> status.filter(condition).isPresent())
                .orElseThrow();
    }

    public JobStateDirectory job() {
        return JobStateDirectory.of(
                home.resolve("jobs"), folder, folder.resolve("tasks.txt").toString());
    }

    public Path write(String path, String text) throws IOException {
        Path file = folder.resolve(path);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    public String read(String path) throws IOException {
        return Files.readString(folder.resolve(path));
    }

    public Path file(String path) {
        return folder.resolve(path);
    }

    /** Every path below the folder, with its mode and content. */
    public Map<String, String> tree() throws IOException {
        Map<String, String> tree = new TreeMap<>();
        addTree(folder, "", tree);
        return tree;
    }

    private static void addTree(Path folder, String name, Map<String, String> tree) throws IOException {
        for (Path child : FileTrees.children(folder)) {
            String path = JobPaths.child(name, FileNames.of(child));
            ManifestEntry entry = FileState.of(child).toEntry(path, child);
            if (!path.endsWith(JobPaths.DISPOSABLE)) {
                tree.put(path, Integer.toOctalString(entry.mode()) + " " + entry.content());
                if (entry.kind() == ManifestEntry.Kind.FOLDER) {
                    addTree(child, path, tree);
                }
            }
        }
    }

    private Running start(String input, List<String> command) throws IOException {
        var builder = new ProcessBuilder(
                        Stream.concat(prefix.stream(), command.stream()).toList())
                .directory(folder.toFile());
        // A grid job stops for a variable that is a word in its script.
        builder.environment().keySet().retainAll(Set.of("JAVA_HOME", "LC_ALL", "PATH", "HOME", "USER", "TMPDIR"));
        // Whatever this machine's user has on PATH or in their home would travel with every job.
        builder.environment().putAll(Map.of("PATH", SYSTEM_PATH, "HOME", folder.toString() + "-home"));
        if (rig.isUnprivileged()) {
            FileTrees.setMode(rig.root(), 0755);
            Account.enter(
                    builder,
                    hasFuse,
                    List.of(
                            Files.createDirectories(home),
                            folder,
                            Path.of(environment.getOrDefault("HOME", folder.toString()))));
        }
        builder.environment().put("FAVOR_HOME", home.toString());
        builder.environment().put("PWD", folder.toString());
        builder.environment().put("FAVOR_JAVA_OPTS", rig.javaOptions());
        builder.environment().putAll(environment);
        return rig.start(builder, input);
    }
}
