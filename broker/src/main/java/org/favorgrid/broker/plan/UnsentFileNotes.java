package org.favorgrid.broker.plan;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.jobspec.windows.WindowsNames;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.WindowsCommand;

/**
 * Tells the user of files that a Windows task's command names, and that the task does not get. It is only a note, since a word may be an
 * output, or a program that the worker has.
 */
final class UnsentFileNotes {
    private static final int MAX_NOTES = 3;
    private static final List<String> PROGRAM_EXTENSIONS = List.of("", ".com", ".exe", ".bat", ".cmd", ".ps1");

    private final JobFolderResolver resolver;
    private final InputCatalog catalog;
    private final Consumer<String> notes;
    private final Map<String, Map<String, String>> namesByFolder = new LruMap<>(64);
    private final Set<String> told = new HashSet<>();

    UnsentFileNotes(JobFolderResolver resolver, InputCatalog catalog, Consumer<String> notes) {
        this.resolver = resolver;
        this.catalog = catalog;
        this.notes = notes;
    }

    /** The transfers are the task's as planned, with plain paths. */
    void check(TaskSpec spec, List<PathMention> words, TaskTransfers planned) throws IOException {
        for (PathMention word : words) {
            if (told.size() == MAX_NOTES || !word.use().mayRead()) {
                continue;
            }
            String written = Glob.unescape(word.pattern());
            Optional<String> path = Optional.empty();
            for (String extension : word.use() == PathMention.Use.PROGRAM ? PROGRAM_EXTENSIONS : List.of("")) {
                path = path.isPresent() ? path : find(written + extension);
            }
            if (path.isEmpty() || told.contains(path.get()) || catalog.isOwnCreation(path.get())) {
                continue;
            }
            if (spec.transfers() instanceof TaskTransfers.Listed listed) {
                if (!isListed(listed, path.get())) {
                    tell(path.get(), "list it among the inputs in the job's file");
                }
            } else if (!isNamed((TaskTransfers.Inferred) planned, path.get())) {
                tell(path.get(), "add -i " + Texts.quoted(path.get()));
            }
        }
    }

    private void tell(String path, String remedy) {
        told.add(path);
        notes.accept("a command names %s, which its task does not get; if the task reads it, %s"
                .formatted(Texts.brief(path, 200), remedy));
    }

    /** A folder counts if anything in it is named. */
    private boolean isNamed(TaskTransfers.Inferred transfers, String path) {
        return Stream.of(transfers.inputs(), transfers.outputs(), transfers.checkpoint(), transfers.appends())
                .flatMap(List::stream)
                .flatMap(given -> resolver.relative(given).stream())
                .anyMatch(given ->
                        JobPaths.isWithin(path, given) || Glob.covers(given, path) || JobPaths.isWithin(given, path));
    }

    /** Files change their folders and names on the way, so any transfer with this name, or of a folder above it, counts. */
    private boolean isListed(TaskTransfers.Listed listed, String path) {
        Stream<String> transferred = Stream.of(
                        listed.sends().stream().flatMap(send -> Stream.of(send.from(), send.to())),
                        listed.fetches().stream().flatMap(fetch -> Stream.of(fetch.from(), fetch.to())),
                        listed.windows().stream()
                                .flatMap(command -> command.before().stream())
                                .map(WindowsCommand.FileStep::to))
                .flatMap(Function.identity());
        return transferred.anyMatch(other -> other.isEmpty()
                || JobPaths.name(other).equalsIgnoreCase(JobPaths.name(path))
                || JobPaths.isWithin(path, other)
                || JobPaths.isWithin(other, path));
    }

    /** The path in the job folder that Windows would take a word for, whatever its case. */
    private Optional<String> find(String word) throws IOException {
        String path = "";
        for (String name : word.split("/", -1)) {
            String found = names(path).get(WindowsNames.folded(name));
            if (found == null) {
                return Optional.empty();
            }
            path = JobPaths.child(path, found);
        }
        return Optional.of(path);
    }

    private Map<String, String> names(String folder) throws IOException {
        Map<String, String> names = namesByFolder.get(folder);
        if (names == null) {
            names = new HashMap<>();
            if ((folder.isEmpty()
                            || resolver.find(folder).filter(FileInfo::isFolder).isPresent())
                    && Files.isReadable(resolver.real(folder))) {
                for (String name : resolver.names(folder)) {
                    names.put(WindowsNames.folded(name), name);
                }
            }
            namesByFolder.put(folder, names);
        }
        return names;
    }
}
