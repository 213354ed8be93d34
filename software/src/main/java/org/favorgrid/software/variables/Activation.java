package org.favorgrid.software.variables;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.TimedProcess;
import org.favorgrid.software.files.UserFolders;
import org.favorgrid.software.find.PackageEnvironment;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;

/**
 * The variables that activating an environment sets, PATH among them.
 *
 * @param packaged what it would set if the user had added nothing
 */
public record Activation(Map<String, String> packaged, Map<String, String> all) {
    private static final String SOURCE_ALL = """
            favor_scripts=("$@")
            set --
            for favor_script in "${favor_scripts[@]}"; do . "$favor_script"; done >/dev/null
            /usr/bin/env -0
            """;

    /** The shell's own, and those that only serve a prompt. */
    private static final Pattern IGNORED =
            Pattern.compile("_|HOME|PWD|OLDPWD|SHLVL|PS1|VIRTUAL_ENV_PROMPT|_OLD_VIRTUAL_.*|BASH_FUNC_.*");

    /**
     * Sources the environment's scripts, if it has any, in a bash that has none of the user's variables.
     *
     * @param ownScripts the scripts that no package installed
     */
    public static Activation of(
            PackageEnvironment environment, List<String> ownScripts, UserFolders folders, SoftwareStore store)
            throws IOException {
        Path root = environment.root();
        Map<String, String> basic = new TreeMap<>(Map.of("PATH", root + "/bin:/usr/bin:/bin"));
        List<Path> sources = new ArrayList<>();
        if (environment.conda()) {
            boolean byName = SmallFiles.parent(root).endsWith("envs");
            basic.put("CONDA_PREFIX", root.toString());
            basic.put(
                    "CONDA_DEFAULT_ENV",
                    environment.isBase() ? "base" : byName ? SmallFiles.name(root) : root.toString());
            sources.addAll(SmallFiles.children(root.resolve("etc/conda/env_vars.d")));
            sources.add(root.resolve("conda-meta/state"));
            for (Path script : SmallFiles.children(root.resolve("etc/conda/activate.d"))) {
                if (script.toString().endsWith(".sh")) {
                    sources.add(script);
                }
            }
        } else {
            basic.put("VIRTUAL_ENV", root.toString());
            sources.add(root.resolve("bin/activate"));
        }
        sources.removeIf(source -> !Files.isRegularFile(source));
        if (sources.isEmpty()) {
            return new Activation(basic, basic);
        }
        var key = new StringBuilder("activation ").append(root).append(ownScripts);
        boolean settled = true;
        for (Path source : sources) {
            FileState state = FileState.of(source.toRealPath());
            key.append(source).append(state.stamp());
            settled &= DigestCache.isSettled(state);
        }
        // Packages' scripts look at what else is installed.
        key.append(FileState.of(root.resolve("conda-meta")).stamp());
        Optional<byte[]> note = store.recall(key.toString());
        if (note.isPresent()) {
            Map<String, String> known = parse(new String(note.get(), UTF_8));
            return new Activation(known, known);
        }
        // The own scripts lack those in a folder that the user has linked into the environment.
        List<Path> ofPackages = sources.stream()
                .filter(source -> LinkChain.real(SmallFiles.parent(source)).equals(SmallFiles.parent(source)))
                .filter(source -> source.startsWith(root.resolve("etc")) && !ownScripts.contains(source.toString()))
                .toList();
        Map<String, String> packaged = source(environment, ofPackages, basic, folders);
        Map<String, String> all = ofPackages.equals(sources) ? packaged : source(environment, sources, basic, folders);
        // What the user adds may be secret, or come from other files, so it is never kept.
        if (settled && ownScripts.isEmpty() && withoutPath(all).equals(withoutPath(packaged))) {
            var text = new StringBuilder();
            packaged.forEach(
                    (name, value) -> text.append(name).append('=').append(value).append('\0'));
            store.remember(key.toString(), text.toString().getBytes(UTF_8));
        }
        return new Activation(packaged, all);
    }

    private static Map<String, String> source(
            PackageEnvironment environment, List<Path> sources, Map<String, String> basic, UserFolders folders)
            throws IOException {
        Map<String, String> variables = new TreeMap<>(basic);
        List<String> scripts = new ArrayList<>();
        for (Path source : sources) {
            if (source.toString().endsWith(".sh") || !environment.conda()) {
                scripts.add(source.toString());
            } else {
                variables.putAll(CondaVariables.read(source, folders));
            }
        }
        if (scripts.isEmpty()) {
            return variables;
        }
        variables.put("HOME", folders.home().toString());
        List<String> command = new ArrayList<>(List.of("bash", "--noprofile", "--norc", "-c", SOURCE_ALL, "bash"));
        command.addAll(scripts);
        String what = "Activating " + environment.label().kind() + " " + folders.shown(environment.root());
        Map<String, String> set = parse(
                TimedProcess.output(what, command, variables, folders.job()).orElse(""));
        if (set.isEmpty()) {
            throw new FavorException(what + " ended the shell. Mend its activation script, or use --software none.");
        }
        if (!environment.conda()) {
            // The script of a virtualenv that was moved, or made through a link, spells another path.
            set.put("VIRTUAL_ENV", environment.root().toString());
        }
        return set;
    }

    private static Map<String, String> parse(String pairs) {
        Map<String, String> variables = new TreeMap<>();
        for (String pair : pairs.split("\0", -1)) {
            int equals = pair.indexOf('=');
            if (equals > 0 && !IGNORED.matcher(pair.substring(0, equals)).matches()) {
                variables.put(pair.substring(0, equals), pair.substring(equals + 1));
            }
        }
        return variables;
    }

    static Map<String, String> withoutPath(Map<String, String> variables) {
        Map<String, String> rest = new TreeMap<>(variables);
        rest.remove("PATH");
        return rest;
    }
}
