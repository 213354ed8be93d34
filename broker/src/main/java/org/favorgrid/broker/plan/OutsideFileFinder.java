package org.favorgrid.broker.plan;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Require;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/**
 * Finds what {@code -i} and {@code -o} name beyond the job folder, and has the view show it. Nothing there is listed or hashed until a
 * task asks for it. Its patterns are those of {@link OutsidePaths}, and it takes them back in that form too.
 */
final class OutsideFileFinder {
    /** Folders that tasks have their own of, which a folder of the user's would cover. */
    private static final Pattern SYSTEM = Pattern.compile(
            "/|/(proc|dev|sys|etc|favor|s?bin|lib(32|64)?|usr/(s?bin|lib(32|64)?))(/.*)?|/usr(/[^/]*)?");

    private final JobRequest request;
    private final FolderView view;
    private final JobFolderResolver resolver;

    /** Most jobs give all tasks the same inputs, and the same folder for their outputs. */
    private final Map<String, List<String>> inputs = new LruMap<>(OutsidePaths.MAX_COUNT);

    private final Map<String, List<String>> missingFolders = new LruMap<>(256);

    OutsideFileFinder(JobRequest request, FolderView view, JobFolderResolver resolver) {
        this.request = request;
        this.view = view;
        this.resolver = resolver;
    }

    void forget() {
        inputs.clear();
        missingFolders.clear();
    }

    /** Returns a path or pattern in its outside form, unless it stays in the job folder. No link is followed. */
    Optional<String> outside(String written) {
        if (JobPaths.isOutside(written)) {
            return Optional.of(written);
        }
        if (!(written.startsWith("/") || written.contains(".."))
                || written.indexOf('\0') >= 0
                || resolver.relative(written).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(JobPaths.outside(Path.of(Glob.escape(request.folder().toString()))
                .resolve(written)
                .normalize()
                .toString()));
    }

    /** Shows an input, which is a path as it stands or else a pattern, and returns the patterns that a worker is told. */
    List<String> showInput(String name, Consumer<String> onMissing) throws IOException {
        List<String> patterns = inputs.get(name);
        if (patterns == null) {
            patterns = new ArrayList<>();
            for (String spelling : spellings(name)) {
                patterns.add(show(spelling, onMissing));
            }
            inputs.put(name, patterns);
        }
        return patterns;
    }

    /** Checks that an output can land, shows the way to it, and returns the folders on that way that do not exist. */
    List<String> showOutput(String pattern) throws IOException {
        String shown = Glob.unescape(JobPaths.forUser(pattern));
        String folder = OutsidePaths.folderOf(pattern);
        Require.that(
                Stream.of(request.folder(), request.home(), request.stateFolder())
                        .noneMatch(own -> Glob.covers(pattern, JobPaths.outside(own.toString()))),
                "the output " + shown
                        + " covers the job folder, your home or FavorGrid's own state. Name only what tasks make.");
        List<String> missing = missingFolders.get(folder);
        if (missing == null) {
            checkFolder("output", shown, folder);
            missing = new ArrayList<>();
            String existing = folder;
            view.showOutside(folder, false);
            // Tasks do not see a folder that another task of their phase has made.
            for (; view.find(existing).isEmpty(); existing = JobPaths.parent(existing)) {
                missing.add(existing);
            }
            Path real = locate(existing).toRealPath();
            Require.that(
                    Files.isDirectory(real)
                            && Files.isWritable(real)
                            && !real.startsWith(request.stateFolder())
                            && !request.isOurState(folder),
                    "the output %s cannot be made, since %s is no folder that you may write. Check the name given to -o."
                            .formatted(shown, locate(existing)));
            view.showOutside(existing, !request.isSealed());
            missingFolders.put(folder, missing);
        }
        return missing;
    }

    private String show(String name, Consumer<String> onMissing) throws IOException {
        String shown = JobPaths.forUser(name);
        boolean isLiteral = JobPaths.isPlain(name.replaceFirst("/$", "")) && Files.exists(locate(name));
        String pattern = (isLiteral ? Glob.escape(name) : name).replaceFirst("/$", "");
        List<String> matches = new ArrayList<>();
        expand(
                JobPaths.OUTSIDE,
                List.of(JobPaths.below(pattern, JobPaths.OUTSIDE).split("/", -1)),
                matches);
        if (matches.isEmpty()) {
            onMissing.accept("the input " + shown + " does not exist. Check the name given to -i.");
        }
        pattern += !Glob.isPattern(pattern) && Files.isDirectory(locate(Glob.unescape(pattern))) ? "/" : "";
        String folder = OutsidePaths.folderOf(pattern);
        checkFolder("input", shown, folder);
        for (String match : matches) {
            Path real = locate(match).toRealPath();
            Require.that(
                    !request.home().startsWith(real)
                            && !request.stateFolder().startsWith(real)
                            && !real.startsWith(request.stateFolder()),
                    "the input " + shown
                            + " holds your home folder or FavorGrid's own state, where keys are kept. Name only what tasks need.");
            Require.that(
                    Files.isDirectory(real) || Files.isRegularFile(real),
                    "the input " + shown
                            + " is a pipe, socket or device, which cannot travel. Give -i a file or a folder.");
            Require.that(
                    Files.isReadable(real),
                    "the input " + JobPaths.forUser(match) + " cannot be read. Mend its permissions.");
            view.showOutside(match, true);
        }
        // On the user's own machine, tasks go on seeing what is beside an input.
        view.showOutside(folder, !request.isSealed());
        return pattern;
    }

    private void expand(String folder, List<String> parts, List<String> matches) throws IOException {
        if (!JobPaths.isPlain(folder) || !Files.exists(locate(folder))) {
            return;
        }
        if (parts.isEmpty()) {
            matches.add(folder);
            Require.that(
                    matches.size() <= Limits.FILES,
                    "a pattern of -i matches more than the limit of 250,000 paths. Name their folder.");
            return;
        }
        String part = parts.get(0);
        List<String> names = !Glob.isPattern(part)
                ? List.of(Glob.unescape(part))
                : !Files.isDirectory(locate(folder)) || !Files.isReadable(locate(folder))
                        ? List.of()
                        : FileTrees.children(locate(folder)).stream()
                                .map(FileNames::of)
                                .filter(name -> Glob.matchesName(part, name))
                                .toList();
        for (String name : names) {
            expand(name.isEmpty() ? folder : JobPaths.child(folder, name), parts.subList(1, parts.size()), matches);
        }
    }

    /** A task's HOME is the real path of the user's, so an input that is named through a link to that must be at both. */
    private List<String> spellings(String name) {
        String alias = JobPaths.outside(request.usersEnvironment().getOrDefault("HOME", "/"));
        String home = JobPaths.outside(request.home().toString());
        return alias.equals(JobPaths.OUTSIDE) || alias.equals(home) || !JobPaths.isWithin(name, alias)
                ? List.of(name)
                : List.of(name, home + name.substring(alias.length()));
    }

    private static void checkFolder(String what, String shown, String folder) {
        Require.that(
                JobPaths.isOutside(folder)
                        && JobPaths.isPlain(folder)
                        && !SYSTEM.matcher(JobPaths.forUser(folder)).matches(),
                "the %s %s is in a folder of the system, and workers have their own. Put it in another folder."
                        .formatted(what, shown));
    }

    private Path locate(String path) {
        return FileNames.locate(request.folder(), path);
    }
}
