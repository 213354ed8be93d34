package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.favorgrid.broker.shell.Mention;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Glob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Require;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.FileState;

/** Applies the rules for inputs to the paths that one command mentions. */
final class InputFinder {
    /** What a task takes, and where it may write. */
    record Files(
            Manifest inputs, long bytes, List<Blob> bulk, List<String> named, List<String> appends, List<String> logs) {
        static final Files NONE = new Files(Manifest.EMPTY, 0, List.of(), List.of(), List.of(), List.of());
    }

    /** How a task came by an input, which decides whether another task may change it. */
    private enum Claim {
        /** It is named, or in a named folder. */
        READS,
        /** It lies in a folder that the task only moves into. */
        MAY_READ,
        /** It is beside a named file, as an index would be. */
        BESIDE
    }

    private record Wanted(String path, FileState state, Claim claim, boolean explicit) {}

    private final JobRequest request;
    private final HomeFolder home;
    private final Catalogue catalogue;

    /** What -i and -o give every task. */
    private final List<Wanted> shared = new ArrayList<>();

    private final List<Entry> sharedWay = new ArrayList<>();
    private final List<HomeFolder.Found> declaredOutputs = new ArrayList<>();

    InputFinder(JobRequest request, HomeFolder home, Catalogue catalogue) throws IOException {
        this.request = request;
        this.home = home;
        this.catalogue = catalogue;
        for (String input : request.inputs()) {
            declareInput(input);
        }
        for (String output : request.outputs()) {
            for (HomeFolder.Found found : home.resolve(output)) {
                catalogue.noteAll(found.path(), found.state());
            }
            // Only the folders on the way matter, and those are known even for a pattern that matches nothing yet.
            String folder = Glob.isPattern(output) ? JobPaths.parent(output) + "/output" : output;
            declaredOutputs.addAll(home.resolve(folder.startsWith("/") ? folder.substring(1) : folder));
        }
    }

    private void declareInput(String input) throws IOException {
        List<HomeFolder.Found> matches = existing(Glob.escape(input));
        for (HomeFolder.Found found : matches.isEmpty() ? existing(input) : matches) {
            declare(input, found);
        }
        if (matches.isEmpty() && existing(input).isEmpty()) {
            throw new FavorException("the input %s does not exist in %s. Check the name given to -i."
                    .formatted(input, request.folder()));
        }
    }

    private List<HomeFolder.Found> existing(String pattern) throws IOException {
        return home.resolve(pattern).stream()
                .filter(found -> found.outside() || found.state().exists())
                .toList();
    }

    private void declare(String input, HomeFolder.Found found) throws IOException {
        if ((found.outside() && found.path().isEmpty()) || request.isOurState(found.path())) {
            throw new FavorException(
                    "the input %s is outside the job folder. Link it in (ln -s %s .) and give -i the link."
                            .formatted(input, Texts.quoted(input)));
        }
        FileState state = found.state();
        if (found.outside()) {
            // A link out of the folder travels as what it leads to, or as the part of that which -i names.
            String path = input.replaceAll("^(\\./)+|/+$", "");
            path = JobPaths.isPlain(path) && JobPaths.isWithin(path, found.path()) && !Glob.isPattern(path)
                    ? path
                    : found.path();
            if (!java.nio.file.Files.exists(home.real(path))) {
                throw new FavorException(
                        "the input %s is a link that leads nowhere. Mend the link, or leave it out.".formatted(input));
            }
            for (String folder = JobPaths.parent(path);
                    JobPaths.isWithin(folder, found.path());
                    folder = JobPaths.parent(folder)) {
                sharedWay.add(Entry.folder(folder, 0755));
            }
            state = FileState.of(home.real(path).toRealPath());
            sharedWay.addAll(found.way().subList(0, found.way().size() - 1));
            shared.add(new Wanted(path, state, Claim.READS, true));
        } else {
            sharedWay.addAll(found.way());
            shared.add(new Wanted(found.path(), state, Claim.READS, true));
        }
        if (state.type() == FileState.Type.SPECIAL) {
            throw new FavorException(
                    "the input %s is a pipe, socket or device, which cannot travel. Give -i a file or a folder."
                            .formatted(input));
        }
    }

    Files find(int task, List<Mention> mentions) throws IOException {
        if (mentions.isEmpty() && shared.isEmpty() && declaredOutputs.isEmpty()) {
            return Files.NONE;
        }
        var search = new Search();
        for (Mention mention : mentions) {
            for (HomeFolder.Found found : home.resolve(mention.pattern())) {
                search.consider(mention, found);
            }
        }
        for (HomeFolder.Found output : declaredOutputs) {
            search.pass(output);
            search.makeWay(output);
        }
        return search.finish(task);
    }

    /** The work on one command. */
    private final class Search {
        final Map<String, Entry> entries = new TreeMap<>();
        final Map<String, Wanted> wanted = new LinkedHashMap<>();
        final Set<String> named = new LinkedHashSet<>();
        final Set<String> written = new HashSet<>();
        final Set<String> appends = new LinkedHashSet<>();
        final Set<String> logs = new LinkedHashSet<>();
        final Set<String> programs = new HashSet<>();
        final Set<String> madeFolders = new HashSet<>();

        void consider(Mention mention, HomeFolder.Found found) throws IOException {
            String path = found.path();
            Mention.Use use = mention.use();
            boolean isTarget = use == Mention.Use.WRITE || use == Mention.Use.APPEND;
            Require.that(
                    !isTarget
                            || !found.outside()
                            || !request.onGrid()
                            || !mention.pattern().contains("../"),
                    "it writes outside the job folder, and only files inside come back. Run the job from the folder above.");
            if (request.isOurState(path)) {
                return;
            }
            pass(found);
            if (path.isEmpty() || found.outside()) {
                return;
            }
            switch (use) {
                case WRITE, APPEND -> {
                    (use == Mention.Use.WRITE ? written : appends).add(path);
                    named.add(path);
                    catalogue.note(path, found.state());
                    makeWay(found);
                }
                case ERROR_LOG -> logs.add(path);
                case MKDIR -> madeFolders.add(path);
                case UNDER -> {}
                case WORD, PROGRAM, CD -> take(mention, found);
            }
        }

        /** The folders and links on the way to a path exist in the copy. */
        void pass(HomeFolder.Found found) throws IOException {
            for (Entry step : found.way()) {
                if (step.kind() == Entry.Kind.LINK) {
                    if (JobPaths.isHidden(step.path())) {
                        return;
                    }
                    if (step.path().equals(found.path()) || !found.outside()) {
                        named.add(step.path());
                    }
                    if (shared.stream().anyMatch(input -> JobPaths.isWithin(input.path(), step.path()))) {
                        continue;
                    }
                }
                entries.put(step.path(), step.kind() == Entry.Kind.LINK ? catalogue.link(step) : step);
            }
        }

        /** An output's missing folders exist too, unless the command names one, and so probably makes it. */
        void makeWay(HomeFolder.Found found) {
            List<String> missing = new ArrayList<>();
            for (String folder = JobPaths.parent(found.path());
                    !folder.isEmpty() && !entries.containsKey(folder);
                    folder = JobPaths.parent(folder)) {
                missing.add(folder);
            }
            boolean commandMakesIt = missing.stream()
                    .anyMatch(folder -> named.contains(folder)
                            || madeFolders.stream().anyMatch(made -> JobPaths.isWithin(made, folder)));
            if (!found.outside() && !found.state().exists() && !commandMakesIt) {
                missing.forEach(folder -> entries.put(folder, Entry.folder(folder, 0777 & ~request.umask())));
            }
        }

        private void take(Mention mention, HomeFolder.Found found) throws IOException {
            String path = found.path();
            if (JobPaths.isHidden(path) || found.way().stream().anyMatch(step -> JobPaths.isHidden(step.path()))) {
                // The task will not see it, so what it writes there must not replace what the user has.
                if (!found.state().exists()
                        || catalogue.isOwnCreation(path)
                        || shared.stream().anyMatch(input -> input.path().equals(path))) {
                    named.add(path);
                } else {
                    catalogue.noteHidden(path);
                }
                catalogue.note(path, found.state());
                return;
            }
            named.add(path);
            if (written.contains(path)) {
                return;
            }
            if (mention.use() == Mention.Use.PROGRAM) {
                programs.add(path);
            }
            want(path, found.state(), mention.use() == Mention.Use.CD ? Claim.MAY_READ : Claim.READS);
            if (mention.use() != Mention.Use.CD
                    && (mention.pattern().contains("/") || mention.pattern().contains("."))) {
                takeSiblings(path);
                // An index lies beside the link to a file as often as beside the file.
                for (Entry step : found.way()) {
                    if (step.kind() == Entry.Kind.LINK && found.state().type() == FileState.Type.FILE) {
                        takeSiblings(step.path());
                    }
                }
            }
        }

        private void takeSiblings(String path) throws IOException {
            for (String sibling : home.siblings(path)) {
                if (!catalogue.isMadeByThisList(sibling) && !request.isOurState(sibling)) {
                    for (HomeFolder.Found found : home.resolve(Glob.escape(sibling))) {
                        if (!found.outside() && !JobPaths.isHidden(found.path())) {
                            found.way().forEach(step -> entries.putIfAbsent(step.path(), step));
                            want(found.path(), found.state(), Claim.BESIDE);
                        } else if (found.outside() && found.path().equals(sibling)) {
                            entries.put(sibling, catalogue.link(home.link(sibling)));
                        }
                    }
                }
            }
        }

        private void want(String path, FileState state, Claim claim) {
            if (!path.isEmpty() && (state.type() == FileState.Type.FILE || state.type() == FileState.Type.FOLDER)) {
                wanted.merge(
                        path,
                        new Wanted(path, state, claim, false),
                        (old, next) -> old.claim().compareTo(claim) <= 0 ? old : next);
            }
        }

        Files finish(int task) throws IOException {
            sharedWay.forEach(step -> entries.put(step.path(), step));
            shared.forEach(input -> wanted.put(input.path(), input));
            Set<String> targets = new HashSet<>(written);
            targets.addAll(appends);
            // A file that the line reads as well as writes travels, and comes back whole.
            wanted.values().removeIf(input -> input.claim() == Claim.BESIDE && targets.contains(input.path()));
            appends.removeIf(path -> wanted.containsKey(path) || written.contains(path));
            targets.removeIf(path -> !entriesMayHold(path));

            List<Blob> listings = new ArrayList<>();
            int listed = 0;
            long bytes = 0;
            List<Blob> blobs = new ArrayList<>();
            for (Wanted input : wanted.values()) {
                boolean reads =
                        input.claim() == Claim.READS || (input.claim() == Claim.MAY_READ && readsUnnamed(input.path()));
                if (input.state().type() == FileState.Type.FILE) {
                    entries.put(input.path(), catalogue.file(input.path(), input.state()));
                    if (reads) {
                        catalogue.addReader(input.path(), task);
                    }
                    continue;
                }
                if (!input.path().isEmpty()) {
                    entries.put(
                            input.path(),
                            Entry.folder(input.path(), input.state().mode()));
                }
                Catalogue.Bundle bundle = catalogue.folder(input.path(), input.explicit(), targets);
                if (bundle.listing.isPresent()) {
                    listings.add(bundle.listing.get());
                    listed += bundle.entries.size();
                    bytes += bundle.bytes;
                    blobs.addAll(bundle.bulk);
                } else {
                    bundle.entries.forEach(entries::putIfAbsent);
                }
                if (reads) {
                    catalogue.addReader(bundle, task);
                }
            }
            programs.forEach(catalogue::markProgram);
            Require.that(listed + entries.size() <= Limits.FILES, Catalogue.tooMany("the command"));
            List<Entry> direct = List.copyOf(entries.values());
            for (Entry entry : direct) {
                bytes += entry.blob().size();
                blobs.add(entry.blob());
            }
            if (direct.size() > Limits.ENTRIES_IN_MESSAGE) {
                listings.add(catalogue.listing(direct));
                direct = List.of();
            }
            return new Files(
                    new Manifest(direct, listings),
                    bytes,
                    Catalogue.bulk(blobs.stream()),
                    List.copyOf(named),
                    List.copyOf(appends),
                    List.copyOf(logs));
        }

        /** Leaving out a target that no folder would bring only makes equal bundles look different. */
        private boolean entriesMayHold(String target) {
            try {
                return home.state(target).exists() && !catalogue.isMadeByThisList(target);
            } catch (IOException unreadable) {
                return true;
            }
        }

        /** {@code cd data && gzip a} reads only what it names there; {@code cd run1 && ../sim} may read anything. */
        private boolean readsUnnamed(String folder) {
            return !programs.isEmpty()
                    || wanted.values().stream()
                            .noneMatch(input -> input.claim() == Claim.READS
                                    && !input.path().equals(folder)
                                    && JobPaths.isWithin(input.path(), folder));
        }
    }
}
