package org.favorgrid.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.worker.workspace.DiscardingSink;
import org.favorgrid.worker.workspace.FileUseLog;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;

/** A copy of a folder in which every file holds the same few bytes. */
final class CopyUnderTest implements JobFolderReader {
    static final byte[] BYTES = "input".getBytes(UTF_8);

    private static final TreeLayout LAYOUT =
            new TreeLayout(FolderAccess.whole("/job"), "/job", List.of(), path -> false);

    final FolderCopy copy;
    int filesCopied;

    private final Path content;

    CopyUnderTest(Path root, Path scratch) throws IOException {
        content = Files.write(scratch.resolve("content"), BYTES);
        copy = new FolderCopy(root, scratch.resolve("transit"), LAYOUT);
    }

    void prepare(ManifestEntry... entries) throws IOException {
        NavigableMap<String, FileInfo> wanted = new TreeMap<>();
        Arrays.stream(entries).forEach(entry -> wanted.put(entry.path(), FileInfo.of(entry)));
        copy.prepare(wanted, new TaskFolder(List.of(), this, TaskFolder.Reach.NOTHING, Attempt.FolderState.CHANGING));
    }

    List<ManifestEntry> collect() throws IOException {
        var outputs = new OutputList(path -> true, new DiscardingSink(), LAYOUT, OutsidePaths.NONE);
        copy.collect(OutputSelection.ALL, outputs, new FileUseLog());
        return outputs.changes(FileUsage.UNKNOWN).outputs();
    }

    @Override
    public Optional<FileInfo> find(String path) {
        return Optional.empty();
    }

    @Override
    public NavigableMap<String, FileInfo.Kind> list(String folder) {
        return new TreeMap<>();
    }

    @Override
    public FileChannel open(FileInfo file) throws IOException {
        filesCopied++;
        return FileChannel.open(content);
    }
}
