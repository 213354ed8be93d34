package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;

/** Adds R's user libraries, renv's library and R's startup files, and R itself where they need it. */
final class RFinder {
    private static final String NO_LIBRARY = "NULL";
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::?-([^{}]*))?}");
    private static final Pattern QUOTED = Pattern.compile("(source\\s*\\(\\s*)?([\"'])([^\"'\\n]{1,1000})\\2");

    private final Selection selection;
    private final EnvironmentFinder environments;
    private final UserFolders folders;
    private final Set<String> startupWords;
    private final Set<Path> profiles = new HashSet<>();
    private boolean hasLibrary;

    RFinder(Selection selection, EnvironmentFinder environments, JobWords words) {
        this.selection = selection;
        this.environments = environments;
        folders = selection.folders();
        startupWords = words.hasWhole("--vanilla") ? Set.of() : Set.of("R", "Rscript");
    }

    static boolean isPackage(Path folder) {
        return SmallFiles.has(folder, "Meta/package.rds");
    }

    static boolean isLibrary(Path folder) throws IOException {
        return SmallFiles.children(folder).stream().anyMatch(RFinder::isPackage);
    }

    /** Whether an R or Rscript came with R, and is no script of the user's that has the name. */
    static boolean isInstalled(Path real) throws IOException {
        return UserFolders.isDistribution(real)
                || !placesIn(real.resolveSibling("R")).isEmpty();
    }

    /** Adds what the R or Rscript needs that the job runs. */
    void addUsed(Path program, Collection<Path> namedFolders) throws IOException {
        Path real = LinkChain.real(program);
        Path front = real.resolveSibling("R");
        Map<String, String> places = placesIn(front);
        Path home = LinkChain.real(Path.of(places.getOrDefault("R_HOME_DIR", "/usr/lib/R")));
        Map<String, String> variables = new HashMap<>(folders.environment());
        variables.put("HOME", folders.home().toString());
        Optional<Path> renviron = startupFile(variables, "R_ENVIRON_USER", ".Renviron");
        if (renviron.isPresent() && !startupWords.isEmpty()) {
            SmallFiles.settings(renviron.get()).forEach((name, value) -> variables.put(name, expand(value, variables)));
        }
        Optional<Path> profile = startupFile(variables, "R_PROFILE_USER", ".Rprofile");
        if (profile.isEmpty() || startupWords.isEmpty() || !addRenv(profile.get(), variables)) {
            addUserLibraries(home, variables);
        }
        // R's word for none. Otherwise a task would look for a default library that has stayed behind.
        selection.variables().putIfAbsent("R_LIBS_USER", NO_LIBRARY);
        if (renviron.isPresent()) {
            addStartupFile(renviron.get(), "R's variables in", "R_ENVIRON_USER");
        }
        if (profile.isPresent()) {
            addStartupFile(profile.get(), "the R profile", "R_PROFILE_USER");
            addLoadedBy(profile.get());
        }
        for (Path folder : namedFolders) {
            if (isLibrary(folder)) {
                addLibrary(folder);
            }
        }
        if (environments.around(SmallFiles.parent(real)).isEmpty() && (hasLibrary || !UserFolders.isSystem(real))) {
            addInstallation(program, front, home, places);
        }
    }

    /** Adds a library that {@code --software} names, and lets R find it. */
    void addNamedLibrary(Path library) throws IOException {
        addLibrary(library);
        if (!library.startsWith(folders.job().resolve("renv"))) {
            selection.variables().merge("R_LIBS", library.toString(), RFinder::joined);
        }
    }

    private void addLibrary(Path library) throws IOException {
        hasLibrary = true;
        var label = new SoftwareLabel("the R library", LinkChain.real(library));
        if (!folders.isTooWide(label.path())) {
            selection.addThroughLinks(library, label, SoftwareRoot.Origin.PACKAGES);
            return;
        }
        for (Path child : SmallFiles.children(library)) {
            if (isPackage(child)) {
                selection.addThroughLinks(child, label, SoftwareRoot.Origin.PACKAGES);
            }
        }
    }

    private void addUserLibraries(Path home, Map<String, String> variables) throws IOException {
        Matcher built = Pattern.compile("Built: R (([0-9]+\\.[0-9]+)\\S*); ([^;]*);")
                .matcher(SmallFiles.text(home.resolve("library/stats/DESCRIPTION")));
        boolean known = built.find();
        for (String name : List.of("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")) {
            String list = variables.getOrDefault(name, "");
            list = list.isEmpty() && name.equals("R_LIBS_USER") ? "%U" : list;
            if (known) {
                list = list.replace("%U", "~/R/%p-library/%v")
                        .replace("%V", built.group(1))
                        .replace("%v", built.group(2))
                        .replace("%p", built.group(3));
            }
            for (Path library : folders.paths(list)) {
                if (isLibrary(library)) {
                    addLibrary(library);
                    selection.variables().merge(name, library.toString(), RFinder::joined);
                }
            }
        }
    }

    /** Returns whether the profile turns renv on, whose library then takes the place of the user's. */
    private boolean addRenv(Path profile, Map<String, String> variables) throws IOException {
        List<String> lines = SmallFiles.lines(profile);
        Path renv = folders.job().resolve("renv");
        if (!SmallFiles.has(renv, "activate.R") || lines.stream().noneMatch(line -> line.contains("renv/activate.R"))) {
            return false;
        }
        String chosen = variables.getOrDefault("RENV_PATHS_LIBRARY", "");
        Path library = chosen.isEmpty() ? renv.resolve("library") : folders.resolve(chosen);
        var label = new SoftwareLabel("the renv library", LinkChain.real(library));
        selection.addThroughLinks(library, label, SoftwareRoot.Origin.PACKAGES);
        for (String name :
                List.of("renv/activate.R", "renv/.gitignore", "renv/settings.json", "renv/settings.dcf", "renv.lock")) {
            selection.addThroughLinks(folders.job().resolve(name), label, SoftwareRoot.Origin.INSTALLER);
        }
        if (lines.equals(List.of("source(\"renv/activate.R\")"))) {
            selection.addThroughLinks(profile, label, SoftwareRoot.Origin.INSTALLER);
        }
        if (!chosen.isEmpty()) {
            selection.variables().put("RENV_PATHS_LIBRARY", library.toString());
        }
        // Since R 4.4 the library's path has the distribution's name, and a worker's may differ.
        List<Path> systems = SmallFiles.children(library);
        if (systems.size() == 1 && !SmallFiles.name(systems.get(0)).startsWith("R-")) {
            selection.variables().put("RENV_PATHS_PREFIX", SmallFiles.name(systems.get(0)));
        }
        // The check reads every script of the project, in each task.
        selection.variables().put("RENV_CONFIG_SYNCHRONIZED_CHECK", "FALSE");
        hasLibrary = true;
        return true;
    }

    /** R reads only one: the variable's, or else the project's, or else the user's. */
    private Optional<Path> startupFile(Map<String, String> variables, String variable, String name) {
        String chosen = variables.getOrDefault(variable, "");
        return (chosen.isEmpty()
                        ? Stream.of(folders.job().resolve(name), folders.home().resolve(name))
                        : Stream.of(folders.resolve(chosen)))
                .filter(Files::isRegularFile)
                .findFirst();
    }

    private void addStartupFile(Path file, String kind, String variable) throws IOException {
        if (addOwnFile(file, kind) && !folders.variable(variable).isEmpty()) {
            selection.variables().put(variable, file.toString());
        }
    }

    private boolean addOwnFile(Path file, String kind) throws IOException {
        if (SmallFiles.lines(file).isEmpty()) {
            return false;
        }
        var label = new SoftwareLabel(kind, file);
        // A home that is the job folder is seen as any job folder is.
        if (!LinkChain.real(file).startsWith(folders.job())) {
            Path real = selection.addLinks(file, label);
            selection.add(new SoftwareRoot(real, label, SoftwareRoot.Origin.USER, startupWords, Set.of()));
        }
        return true;
    }

    /** Adds the libraries and the sourced files that a profile names. */
    private void addLoadedBy(Path profile) throws IOException {
        if (!profiles.add(LinkChain.real(profile)) || profile.endsWith("renv/activate.R")) {
            return;
        }
        Matcher quoted = QUOTED.matcher(String.join("\n", SmallFiles.lines(profile)));
        while (quoted.find()) {
            Path path = folders.resolve(quoted.group(3));
            if (quoted.group(1) != null && addOwnFile(path, "the R profile")) {
                addLoadedBy(path);
            } else if (!UserFolders.isSystem(path) && isLibrary(path)) {
                addLibrary(path);
            }
        }
    }

    private void addInstallation(Path program, Path front, Path home, Map<String, String> places) throws IOException {
        var label = new SoftwareLabel("R in", home);
        List<Path> parts = new ArrayList<>(List.of(home, program, front, front.resolveSibling("Rscript")));
        places.values().forEach(place -> parts.add(Path.of(place)));
        for (Path part : parts) {
            selection.addThroughLinks(part, label, SoftwareRoot.Origin.INSTALLER);
        }
        // Installing a package leaves out what a site library has already.
        for (String site : List.of("/usr/local/lib/R/site-library", "/usr/share/R/library")) {
            if (UserFolders.isSystem(home) && isLibrary(Path.of(site))) {
                addLibrary(Path.of(site));
            }
        }
    }

    /** Returns the folders that R's front script was configured with. */
    private static Map<String, String> placesIn(Path front) throws IOException {
        Map<String, String> places = new TreeMap<>();
        Matcher place = Pattern.compile("(?m)^(R_(?:HOME|SHARE|INCLUDE|DOC)_DIR)=\"?(/[^\"\\n$\\x00]+)")
                .matcher(SmallFiles.text(front));
        while (place.find()) {
            places.putIfAbsent(place.group(1), place.group(2));
        }
        return places;
    }

    private static String expand(String value, Map<String, String> variables) {
        return VARIABLE.matcher(value)
                .replaceAll(found -> Matcher.quoteReplacement(
                        variables.getOrDefault(found.group(1), Objects.requireNonNullElse(found.group(2), ""))));
    }

    private static String joined(String list, String folder) {
        if (list.equals(NO_LIBRARY)) {
            return folder;
        }
        return List.of(list.split(":", -1)).contains(folder) ? list : list + ":" + folder;
    }
}
