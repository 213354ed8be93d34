package org.favorgrid.worker.workspace.mount;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.worker.fuse.FuseException;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.favorgrid.worker.workspace.DiscardingSink;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sends a tree the requests that the kernel would, while the job folder changes between them. */
class TaskFileSystemTest {
    private static final TreeLayout LAYOUT =
            new TreeLayout(FolderAccess.whole("/job"), "/job", List.of(), path -> false);

    /** O_WRONLY and O_APPEND. */
    private static final FuseFileSystem.OpenFlags APPENDING = new FuseFileSystem.OpenFlags(02001);

    private Path home;
    private TaskFileSystem tree;
    private long top;

    @BeforeEach
    void beginATask(@TempDir Path scratch) throws IOException {
        home = Files.createDirectory(scratch.resolve("job"));
        tree = new TaskFileSystem(LAYOUT, scratch, Files.createDirectory(scratch.resolve("data")));
        top = tree.nodes.jobRoot.id;
        tree.begin(
                new TaskFolder(List.of(), new Home(), TaskFolder.Reach.WHOLE_FOLDER, Attempt.FolderState.CHANGING),
                fault -> {});
    }

    @Test
    void aTaskAppendsToAFileThatAppearsJustAfterItWasFoundMissing() throws FuseException, IOException {
        byte[] line = "second\n".getBytes(UTF_8);
        assertThatThrownBy(() -> tree.lookUp(top, "log")).isSameAs(FuseException.NOT_FOUND);
        Files.writeString(home.resolve("log"), "first\n");

        long log = tree.make(top, "log", FuseFileSystem.FILE | 0644, "").node();
        tree.open(log, APPENDING);
        tree.write(log, 0, ByteBuffer.wrap(line));
        tree.release(log);

        assertThat(collect()).containsExactly(ManifestEntry.appended("log", Blob.of(line), 0644));
    }

    @Test
    void aTaskMakesAFolderThatAppearsJustAfterItWasFoundMissing() throws FuseException, IOException {
        assertThatThrownBy(() -> tree.lookUp(top, "out")).isSameAs(FuseException.NOT_FOUND);
        Files.writeString(Files.createDirectory(home.resolve("out")).resolve("other"), "kept");

        tree.make(top, "out", FuseFileSystem.FOLDER | 0755, "");

        assertThat(collect()).containsExactly(ManifestEntry.folder("out", 0755));
    }

    /** The files grow and shrink across the size that is held in memory, and together pass the total. */
    @ParameterizedTest
    @CsvSource({"1, 3", "2, 3", "3, 200"})
    void filesReadAndComeBackAsTheyWereWrittenWhereverTheyAreKept(long seed, int count)
            throws FuseException, IOException {
        var random = new Random(seed);
        long[] nodes = new long[count];
        byte[][] expected = new byte[count][0];
        for (int n = 0; n < count; n++) {
            nodes[n] = tree.make(top, "f" + n, FuseFileSystem.FILE | 0644, "").node();
            tree.open(nodes[n], new FuseFileSystem.OpenFlags(2));
        }
        for (int step = 0; step < 10 * count; step++) {
            int n = random.nextInt(count);
            int offset = random.nextInt(50_000);
            if (random.nextInt(4) == 0) {
                tree.change(nodes[n], OptionalLong.of(offset), OptionalInt.empty(), OptionalLong.empty());
                expected[n] = Arrays.copyOf(expected[n], offset);
            } else {
                byte[] bytes = new byte[1 + random.nextInt(20_000)];
                random.nextBytes(bytes);
                tree.write(nodes[n], offset, ByteBuffer.wrap(bytes));
                expected[n] = Arrays.copyOf(expected[n], Math.max(expected[n].length, offset + bytes.length));
                System.arraycopy(bytes, 0, expected[n], offset, bytes.length);
            }
            int from = random.nextInt(expected[n].length + 10);
            ByteBuffer read = ByteBuffer.allocate(100_000);
            tree.read(nodes[n], from, read);
            assertThat(read.flip())
                    .isEqualTo(ByteBuffer.wrap(expected[n]).position(Math.min(from, expected[n].length)));
            assertThat(tree.contents.heldBytes()).isLessThanOrEqualTo(4 << 20);
        }

        List<ManifestEntry> outputs = collect();

        assertThat(outputs)
                .hasSize(count)
                .allSatisfy(output -> assertThat(output.blob())
                        .isEqualTo(
                                Blob.of(expected[Integer.parseInt(output.path().substring(1))])));
        assertThat(tree.contents.heldBytes()).isZero();
    }

    private List<ManifestEntry> collect() throws IOException {
        var outputs = new OutputList(path -> true, new DiscardingSink(), LAYOUT, OutsidePaths.NONE);
        new ChangeCollector(tree, LAYOUT, OutputSelection.ALL.appendingTo(List.of("log")), outputs).collect();
        return outputs.changes(FileUsage.UNKNOWN).outputs();
    }

    /** The job folder as it is at each moment. */
    private final class Home implements JobFolderReader {
        @Override
        public Optional<FileInfo> find(String path) throws IOException {
            return FileState.of(home.resolve(path)).toInfo(path, home.resolve(path));
        }

        @Override
        public NavigableMap<String, FileInfo.Kind> list(String folder) throws IOException {
            NavigableMap<String, FileInfo.Kind> names = new TreeMap<>();
            for (Path child : FileTrees.children(home.resolve(folder))) {
                find(home.relativize(child).toString()).ifPresent(file -> names.put(FileNames.of(child), file.kind()));
            }
            return names;
        }

        @Override
        public FileChannel open(FileInfo file) throws IOException {
            return FileChannel.open(home.resolve(file.path()));
        }
    }
}
