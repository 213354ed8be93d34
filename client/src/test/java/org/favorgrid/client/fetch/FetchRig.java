package org.favorgrid.client.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.results.FetchDatabase;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.spool.results.SpooledResults;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.InertLinks;

/** A user's folder, and a job in a spool whose tasks the test plays. The journal, the receipts and the fetch are the real ones. */
final class FetchRig implements ResultSource, AutoCloseable {
    /** Stands for a fetch that is killed. */
    static final class Killed extends IOException {}

    static final String ID = "0123456789ab";

    final Path folder;
    final Path root;
    private final SpooledJob job;
    private final Journal journal;
    private long attempts;
    private long submissions;

    /** The fetch is killed when it has so many more times told the lab something, or is about to. Zero for never. */
    int killAt;

    long bytesRead;
    UnaryOperator<byte[]> onTheWay = UnaryOperator.identity();
    IORunnable whileReading = () -> {};

    FetchRig(Path temporary) throws IOException {
        root = temporary.toRealPath();
        folder = Files.createDirectories(root.resolve("work"));
        job = new SpooledJob(root.resolve("spool/ana/job"));
        Files.createDirectories(job.folder());
        Files.createDirectories(job.state().root());
        journal = Journal.openAtLab(job.state());
        startAfresh();
    }

    void startAfresh() {
        journal.startAfresh(folder, "tasks", 1);
        journal.commit();
    }

    /** Sends these files of the user's folder. */
    void submit(String... paths) throws IOException {
        List<ManifestEntry> entries = new ArrayList<>();
        for (String path : paths) {
            entries.add(FileState.of(folder.resolve(path)).toEntry(path, folder.resolve(path)));
            Files.copy(folder.resolve(path), atLab(path), StandardCopyOption.REPLACE_EXISTING);
        }
        FileList.write(entries, HomeFiles.submittedList(job));
        Files.setLastModifiedTime(Files.writeString(job.submission(), ""), FileTime.fromMillis(++submissions * 1000));
    }

    void taskWrites(String path, String text) throws IOException {
        Files.writeString(atLab(path), text);
        wrote(path, ++attempts);
    }

    void taskAppends(String path, String text) throws IOException {
        Files.writeString(atLab(path), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        journal.appends().add(++attempts, ManifestEntry.appended(path, Blob.of(text.getBytes(UTF_8)), 0644));
        wrote(path, 0);
    }

    void taskLinks(String path, String target) throws IOException {
        InertLinks.create(atLab(path), target);
        wrote(path, ++attempts);
    }

    void taskDeletes(String path) throws IOException {
        Files.deleteIfExists(atLab(path));
        wrote(path, ++attempts);
    }

    void takeBack(String path) throws IOException {
        Files.deleteIfExists(atLab(path));
        journal.files().unwrote(path);
        journal.commit();
    }

    void keepAside(String path, String text) throws IOException {
        Path file = job.state().aside().resolve(path);
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.writeString(file, text);
    }

    SubmittedHere machine(String name) throws IOException {
        return new SubmittedHere(FavorHome.open(root.resolve(name)), ID);
    }

    FetchReport fetch() throws IOException {
        return fetch("laptop", Optional.empty());
    }

    FetchReport fetch(String machine, Optional<Path> to) throws IOException {
        SubmittedHere here = machine(machine);
        return ResultFetch.run(
                this, here, FetchDestination.of(here, journal.status().orElseThrow(), to), ByteProgress.UNWATCHED);
    }

    void userWrites(String path, String text) throws IOException {
        Files.writeString(folder.resolve(path), text);
    }

    void userAppends(String path, String text) throws IOException {
        Files.writeString(folder.resolve(path), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Returns the contents of all files below a folder. */
    static List<String> textsIn(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> Uncheck.get(() -> Files.readString(file)))
                    .toList();
        }
    }

    @Override
    public Page page(Section section, String start) throws IOException {
        try (var fetches = new FetchDatabase(job)) {
            return new SpooledResults(job, journal, fetches).page(section, start);
        }
    }

    @Override
    public List<FetchReceipt> receipts(String path) throws IOException {
        try (var fetches = new FetchDatabase(job)) {
            return fetches.of(path);
        }
    }

    @Override
    public void record(List<FetchReceipt> receipts) throws IOException {
        mayBeKilled();
        try (var fetches = new FetchDatabase(job)) {
            new SpooledResults(job, journal, fetches).record(receipts);
        }
        mayBeKilled();
    }

    @Override
    public InputStream read(List<Range> ranges) throws IOException {
        whileReading.run();
        var out = new ByteArrayOutputStream();
        SpooledResults.copy(job, ranges, out);
        bytesRead += out.size() - ranges.size();
        return new ByteArrayInputStream(onTheWay.apply(out.toByteArray()));
    }

    @Override
    public void close() {
        journal.close();
    }

    private void mayBeKilled() throws Killed {
        if (killAt > 0 && --killAt == 0) {
            throw new Killed();
        }
    }

    private Path atLab(String path) throws IOException {
        Path file = FileNames.resolve(job.folder(), path);
        if (!Files.isDirectory(requireNonNull(file.getParent()))) {
            Files.createDirectory(atLab(JobPaths.parent(path)));
            wrote(JobPaths.parent(path), ++attempts);
        }
        return file;
    }

    private void wrote(String path, long attempt) throws IOException {
        Path file = FileNames.resolve(job.folder(), path);
        FileState state = FileState.of(file);
        journal.files()
                .wrote(
                        path,
                        new FileTable.Written(attempt, state.toEntry(path, file).content(), state.stamp(), true));
        journal.commit();
    }
}
