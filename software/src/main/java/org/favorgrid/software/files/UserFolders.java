package org.favorgrid.software.files;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.base.Texts;

/** Tells the system's folders from the user's, and knows those that never travel. */
public final class UserFolders {
    private static final Set<String> SYSTEM =
            Set.of("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "etc", "snap", "proc", "sys", "dev");
    private static final List<String> CREDENTIALS = List.of(
            ".ssh",
            ".gnupg",
            ".aws",
            ".azure",
            ".kube",
            ".docker",
            ".netrc",
            ".pypirc",
            ".git-credentials",
            ".password-store",
            ".config/gcloud",
            ".config/gh");

    private final Path job;
    private final Path home;
    private final Path state;
    private final Map<String, String> environment;
    private final Set<Path> secrets = new HashSet<>();

    /** The three folders are real paths, and the environment is the user's. */
    public UserFolders(Path job, Path home, Path state, Map<String, String> environment) {
        this.job = job;
        this.home = home;
        this.state = state;
        this.environment = environment;
    }

    public static boolean isSystem(Path path) {
        // People keep projects and homes in these two.
        if (path.startsWith("/usr/src") || path.startsWith("/usr/home")) {
            return false;
        }
        return path.getNameCount() == 0 || SYSTEM.contains(path.getName(0).toString());
    }

    /** Whether only the system's package manager writes there. */
    public static boolean isDistribution(Path path) {
        return isSystem(path) && !path.startsWith("/usr/local");
    }

    public Path job() {
        return job;
    }

    public Path home() {
        return home;
    }

    public Map<String, String> environment() {
        return environment;
    }

    /** Returns one of the user's variables, or "" if it is not set. */
    public String variable(String name) {
        return environment.getOrDefault(name, "");
    }

    /** Returns the paths in a list such as PATH. */
    public List<Path> paths(String list) {
        List<Path> paths = new ArrayList<>();
        for (String each : list.split(":", -1)) {
            if (!each.isEmpty()) {
                paths.add(resolve(each));
            }
        }
        return paths;
    }

    /** Returns the path that a program in the job folder means by the text. */
    public Path resolve(String text) {
        return text.startsWith("~/") ? home.resolve("./" + text.substring(2)).normalize() : job.resolve(text);
    }

    /** Returns FavorGrid's state folder and the usual places of credentials. */
    public Set<Path> secrets() {
        if (secrets.isEmpty()) {
            secrets.add(state);
            for (String name : CREDENTIALS) {
                secrets.add(home.resolve(name));
                secrets.add(LinkChain.real(home.resolve(name)));
            }
        }
        return secrets;
    }

    public boolean isSecret(Path path) {
        for (Path secret : secrets()) {
            if (path.startsWith(secret)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the folder is, or holds, all of the home or the job folder. */
    public boolean isTooWide(Path folder) {
        return home.startsWith(folder) || job.startsWith(folder);
    }

    /** Returns the path as a message shows it. */
    public String shown(Path path) {
        boolean inHome = path.startsWith(home) && !path.equals(home) && home.getNameCount() > 0;
        return Texts.printable(inHome ? "~/" + home.relativize(path) : path.toString());
    }
}
