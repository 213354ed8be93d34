package org.favorgrid.client;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.FolderUpdate;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a second submission brings the lab's copy of the job folder up to date. */
class SubmittingAgainTest {
    @TempDir
    Path root;

    private SubmittingUser ana;
    private SpoolLab lab;

    @BeforeEach
    void open() throws IOException {
        ana = new SubmittingUser(root);
        lab = ana.lab;
    }

    @AfterEach
    void close() throws IOException {
        ana.close();
    }

    @Test
    void aRunningJobIsRefusedAndAnEndedOneKeepsItsId() throws IOException {
        SpooledJob job = ana.submit(lab.tasks("a", "true"));
        String id = ana.spool.record(job).orElseThrow().id();

        assertThatThrownBy(() -> ana.submit(lab.tasks("a", "true"))).hasMessageContaining("is already running");

        lab.startWorker(1);
        ana.awaitEnd(job);
        assertThat(ana.run(lab.tasks("a", "true")).id()).isEqualTo(id);
    }

    @Test
    void theUsersChangesArriveAndUnfetchedOutputsStay() throws IOException {
        lab.write("old/gone", "x");
        lab.write("becomes-folder", "x");
        lab.write("edited-by-job", "0\n");
        lab.write("ok", "no");
        JobSpec spec = lab.tasks(
                "a", "echo 1 > old/out; sed -i s/0/1/ edited-by-job; echo 1 >> log", "grep -q yes ok && echo 2 >> log");
        lab.startWorker(1);
        assertThat(ana.run(spec.with(RunOption.RETRIES, "0")).failed()).isEqualTo(1);
        SpooledJob job = ana.only();
        String stamp = FileState.of(job.folder().resolve("old/out")).stamp();

        lab.write("ok", "yes");
        Files.delete(ana.folder.resolve("old/gone"));
        Files.delete(ana.folder.resolve("becomes-folder"));
        lab.write("becomes-folder/in", "x");

        assertThat(ana.run(spec).state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(ana.notes).anyMatch(note -> note.contains("1 of 2 tasks already done"));
        assertThat(job.folder().resolve("old").toFile().list()).containsExactly("out");
        assertThat(FileState.of(job.folder().resolve("old/out")).stamp()).isEqualTo(stamp);
        assertThat(job.folder().resolve("edited-by-job")).hasContent("1\n");
        assertThat(job.folder().resolve("becomes-folder/in")).hasContent("x");
        assertThat(job.folder().resolve("log")).hasContent("1\n2\n");
    }

    @Test
    void aSubmittedSweepRunsJustItsFailedTasksOrItsNewValuesAndSaysWhatIsOutdated() throws IOException {
        lab.write("fit.sh", "echo $1 > $1.out; [ $1 != 2 ]");
        JobSpec spec = lab.tasks("a", "bash fit.sh {n}").with(RunOption.RETRIES, "0");
        lab.startWorker(1);
        assertThat(ana.run(spec.with(RunOption.EACH, "n=1..2")).failed()).isEqualTo(1);
        Path results = ana.only().folder();

        lab.write("fit.sh", "echo mended > $1.out");
        assertThat(ana.run(spec.with(RunOption.EACH, "n=1..2").with(RunOption.ONLY_FAILED))
                        .state())
                .isEqualTo(JobState.SUCCEEDED);
        assertThat(ana.notes).contains("1 task keeps its old result, although fit.sh changed.");
        assertThat(results.resolve("1.out")).hasContent("1");

        ana.run(spec.with(RunOption.EACH, "n=1..3"));
        assertThat(ana.notes).contains("1 task runs again, because fit.sh changed.");

        String stamp = FileState.of(results.resolve("1.out")).stamp();
        ana.run(spec.with(RunOption.EACH, "n=0..3"));
        assertThat(ana.notes).anyMatch(note -> note.contains("has 1 new task. The others do not run again"));
        assertThat(FileState.of(results.resolve("1.out")).stamp()).isEqualTo(stamp);
        assertThat(results.resolve("0.out")).hasContent("mended");
    }

    @Test
    void onlyFetchedOutputsThatWereEditedOrDeletedAreMadeAgain() throws IOException {
        JobSpec spec = lab.tasks(
                        "a",
                        "echo 1 > same",
                        "n=hidden; echo 2 > .$n",
                        "echo 3 > edited",
                        "echo 4 > deleted",
                        "echo 5 >> log")
                .with(RunOption.RESUME, "true");
        lab.startWorker(1);
        ana.run(spec);
        SpooledJob job = ana.only();
        String stamp = FileState.of(job.folder().resolve("same")).stamp();
        ana.fetch(job, "same", ".hidden", "edited", "deleted", "log");
        lab.write("edited", "mine\n");
        Files.delete(ana.folder.resolve("deleted"));

        assertThat(ana.run(spec).state()).isEqualTo(JobState.SUCCEEDED);

        assertThat(ana.notes).anyMatch(note -> note.contains("3 of 5 tasks already done"));
        assertThat(FileState.of(job.folder().resolve("same")).stamp()).isEqualTo(stamp);
        assertThat(job.folder().resolve("edited")).hasContent("3\n");
        assertThat(job.folder().resolve("deleted")).hasContent("4\n");
        assertThat(job.folder().resolve("log")).hasContent("5\n");
        ana.run(spec);
        assertThat(ana.notes).anyMatch(note -> note.contains("5 of 5 tasks already done"));
    }

    @Test
    void anEditNeverReplacesAppendsThatHaveNotBeenFetched() throws IOException {
        JobSpec spec = lab.tasks("a", "echo task >> log");
        lab.write("log", "head\n");
        lab.startWorker(1);
        ana.run(spec);
        lab.write("log", "head\nmine\n");

        assertThatThrownBy(() -> ana.submit(spec.with(RunOption.RESUME, "true")))
                .hasMessageContaining("favor fetch");
        assertThat(ana.only().folder().resolve("log")).hasContent("head\ntask\n");

        ana.fetch(ana.only(), "log");
        lab.write("log", "head\nmine\ntask\n");
        ana.run(spec.with(RunOption.RESUME, "true"));
        assertThat(ana.only().folder().resolve("log")).hasContent("head\nmine\ntask\n");
    }

    @Test
    void freshStartsFromTheUsersFolderAlone() throws IOException {
        lab.write("count", "x");
        JobSpec spec = lab.tasks("a", "sed -i s/x/xx/ count; echo 1 >> log; mkdir made");
        lab.startWorker(1);
        ana.run(spec);

        assertThat(ana.run(spec.with(RunOption.FRESH, "true")).state()).isEqualTo(JobState.SUCCEEDED);

        assertThat(ana.only().folder().resolve("count")).hasContent("xx");
        assertThat(ana.only().folder().resolve("log")).hasContent("1\n");
    }

    @Test
    void anUpdateThatAKilledPeerHadDecidedIsFinishedAndAnyOtherIsDropped() throws IOException {
        lab.write("in", "old");
        SpooledJob job = ana.store(lab.tasks("a", "true"));
        Path bytes = Files.writeString(root.resolve("arrived"), "new");
        var entry = ManifestEntry.file("in", Blobs.hash(bytes), 0644, 1);
        var changes = new TreeMap<>(Map.of("in", entry));
        Blob submission = Blobs.hash(job.submission());
        SpooledJob unplanned = ana.spool.place("ana", "0".repeat(12));
        for (SpooledJob each : List.of(job, unplanned)) {
            new FolderUpdate(each)
                    .prepare(
                            changes,
                            Set.of("in"),
                            new HomeFiles(changes, new TreeMap<>()),
                            submission,
                            Set.of(),
                            blob -> blob.equals(submission) ? job.submission() : bytes);
        }
        assertThat(job.folder().resolve("in")).hasContent("old");

        ana.restart();

        assertThat(job.folder().resolve("in")).hasContent("new");
        assertThat(HomeFiles.of(job).last("in")).isEqualTo(entry);
        assertThat(Spool.foldersIn(ana.spool.root())).containsExactly(job);
    }

    @Test
    void whateverTheUserDoesToTheirFolderTheLabsCopyFollows() throws IOException {
        var random = new Random(18);
        JobSpec spec = lab.tasks("a", "true");
        for (int round = 0; round < 12; round++) {
            for (int step = 0; step < 4; step++) {
                Path path = ana.folder;
                do {
                    path = path.resolve("n" + random.nextInt(2));
                } while (Files.isDirectory(path, NOFOLLOW_LINKS) && random.nextInt(4) > 0);
                FileTrees.delete(path);
                switch (random.nextInt(6)) {
                    case 0 -> Files.createSymbolicLink(path, Path.of("n" + random.nextInt(2)));
                    case 1, 2 ->
                        FileTrees.setMode(
                                Files.writeString(path, "x".repeat(random.nextInt(3))), 0600 | random.nextInt(0200));
                    case 3, 4 -> Files.writeString(Files.createDirectory(path).resolve("n0"), "in " + round);
                    default -> {}
                }
            }

            assertThat(tree(ana.store(spec).folder())).isEqualTo(tree(ana.folder));
        }
    }

    private static Map<String, String> tree(Path folder) throws IOException {
        Map<String, String> tree = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.skip(1).toList()) {
                FileState state = FileState.of(path);
                tree.put(
                        folder.relativize(path).toString(),
                        state.toEntry("x", path).content() + " " + state.mode());
            }
        }
        return tree;
    }
}
