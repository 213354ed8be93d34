package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;

/** Follows a job's programs and paths to the software that they need. */
final class ProgramFinder {
    private final Selection selection;
    private final UserFolders folders;
    private final SearchPath searchPath;
    private final EnvironmentFinder environments;
    private final PythonFinder python;
    private final Set<String> seenNames = new HashSet<>();
    private final Set<Path> seenPrograms = new HashSet<>();
    private final Set<Path> seenScripts = new HashSet<>();
    private final Set<Path> usedR = new LinkedHashSet<>();

    ProgramFinder(Selection selection, EnvironmentFinder environments, PythonFinder python) {
        this.selection = selection;
        this.environments = environments;
        this.python = python;
        folders = selection.folders();
        searchPath = new SearchPath(selection);
    }

    /** Returns the paths by which the job runs R or Rscript. */
    Set<Path> usedR() {
        return usedR;
    }

    /** Follows what may be a program's name. */
    void followName(String name) throws IOException {
        if (seenNames.add(name)) {
            Optional<Path> program = searchPath.find(name);
            if (program.isPresent()) {
                followProgram(program.get());
            }
        }
    }

    /** Follows a path that the job names. It travels only if it is in an environment, an interpreter, or on PATH. */
    void followPath(Path path) throws IOException {
        boolean inEnvironment = enter(path).isPresent();
        if (SearchPath.isProgram(path)) {
            Path real = LinkChain.real(path);
            Path folder = SmallFiles.parent(path);
            if (inEnvironment
                    || PythonFinder.isPython(real)
                    || isR(real)
                    || (!real.startsWith(folders.job()) && searchPath.has(folder))) {
                Optional<Path> program = searchPath.behindShim(path);
                if (program.isPresent()) {
                    followProgram(program.get());
                }
            }
        }
    }

    /** Adds a program wherever it lies, unless it is the system's, and follows what it runs. */
    void followProgram(Path program) throws IOException {
        Optional<LinkChain> chain = seenPrograms.add(program) ? LinkChain.of(program) : Optional.empty();
        if (chain.isEmpty()) {
            return;
        }
        Path real = chain.get().target();
        selection.words().addAll(List.of(SmallFiles.name(program), SmallFiles.name(real)));
        Optional<PackageEnvironment> environment = enter(program);
        var label = new SoftwareLabel("the program", program);
        if (environment.isEmpty() && chain.get().links().stream().anyMatch(link -> isOwnLinkTo(link, real))) {
            selection.addLinks(chain.get().links(), label);
        }
        if (PythonFinder.isPython(real) && ScriptText.interpreter(real).isEmpty()) {
            selection.words().add("python");
            if (environment.isEmpty() || environment.get().conda()) {
                python.addUsed(program);
            }
        } else if (isR(real) && (environment.isPresent() || RFinder.isInstalled(real))) {
            selection.words().add("R");
            usedR.add(program);
        } else if (environment.isPresent()) {
            followInterpreter(real);
        } else if (!UserFolders.isSystem(real) && !folders.isSecret(real)) {
            selection.addLinks(chain.get().links(), label);
            selection.add(
                    new SoftwareRoot(real, label, SoftwareRoot.Origin.USER, Set.of(SmallFiles.name(real)), Set.of()));
            followScript(real, true);
        }
    }

    /**
     * Follows a script's interpreter and the programs that it calls.
     *
     * @param travels whether the script is software, so that the programs that it calls by their paths are too
     */
    void followScript(Path script, boolean travels) throws IOException {
        if (UserFolders.isSystem(script) || !seenScripts.add(script)) {
            return;
        }
        followInterpreter(script);
        if (environments.around(SmallFiles.parent(script)).isPresent()) {
            return;
        }
        if (travels && ScriptText.interpreter(script).isPresent()) {
            SmallFiles.lines(script).forEach(line -> JobWords.addParts(line, selection.words()));
        }
        for (String word : ScriptText.commandWords(script)) {
            int slash = word.lastIndexOf('/');
            if (slash < 0) {
                followName(word);
                continue;
            }
            // Such as "$here/helper", or "$(dirname "$0")/helper".
            Path path = folders.resolve(word);
            Path called = Files.exists(path) ? path : SmallFiles.parent(script).resolve(word.substring(slash + 1));
            if (travels && !called.startsWith(folders.job()) && isCode(called)) {
                followProgram(called);
            } else {
                followPath(path);
            }
        }
    }

    /** Adds the first environment that the path leads into, with the links before it, and returns it. */
    Optional<PackageEnvironment> enter(Path path) throws IOException {
        Optional<LinkChain> chain = LinkChain.of(path);
        if (chain.isEmpty()) {
            return Optional.empty();
        }
        List<Path> links = chain.get().links();
        Path target = chain.get().target();
        for (int i = 0; i <= links.size(); i++) {
            Path step = i < links.size() ? links.get(i) : target;
            boolean isFolder = i == links.size() && step.toFile().isDirectory();
            Path folder = isFolder ? step : SmallFiles.parent(step);
            // A file beside the pyvenv.cfg of a job folder is the job's.
            Optional<PackageEnvironment> found =
                    !isFolder && folders.isTooWide(folder) ? Optional.empty() : environments.around(folder);
            if (found.isPresent()) {
                if (selection.environments().add(found.get())) {
                    python.addEnvironment(found.get());
                    selection.lastOnPath().add(found.get().root().resolve("bin"));
                }
                selection.addLinks(links.subList(0, i), found.get().label());
                return found;
            }
        }
        return Optional.empty();
    }

    private void followInterpreter(Path script) throws IOException {
        Optional<String> interpreter = ScriptText.interpreter(script);
        if (interpreter.isPresent() && interpreter.get().contains("/")) {
            Optional<Path> program = searchPath.behindShim(folders.resolve(interpreter.get()));
            if (program.isPresent()) {
                followProgram(program.get());
            }
        } else if (interpreter.isPresent()) {
            followName(interpreter.get());
        }
    }

    /** Whether it is a link of the user's, such as ~/bin/python, to a program of the system. */
    private static boolean isOwnLinkTo(Path link, Path real) {
        return UserFolders.isSystem(real) && !UserFolders.isSystem(link);
    }

    private static boolean isCode(Path file) {
        return SearchPath.isProgram(file)
                || (Files.isRegularFile(file) && SmallFiles.name(file).matches(".+\\.(jar|py|R|pl|sh|awk)"));
    }

    private static boolean isR(Path real) {
        return (real.endsWith("R") || real.endsWith("Rscript"))
                && SmallFiles.parent(real).endsWith("bin")
                && SmallFiles.has(SmallFiles.parent(real), "R")
                && SmallFiles.has(SmallFiles.parent(real), "Rscript");
    }
}
