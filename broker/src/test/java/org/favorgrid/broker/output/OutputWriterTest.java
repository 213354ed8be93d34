package org.favorgrid.broker.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.broker.storage.UsersFolder;
import org.favorgrid.broker.usage.ManifestLookup;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.list.TaskList;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Results that an honest worker would never send, and a broker that dies while placing. */
class OutputWriterTest {
    private static final WorkerId SITE = new WorkerId(new LabId("a".repeat(32)), "w1");
    private static final LabId OWN_LAB = new LabId("b".repeat(32));
    private static final byte[] BYTES = "planted".getBytes(UTF_8);

    @TempDir
    Path root;

    private Path home;
    private Path outside;
    private JobRequest request;
    private JobStateDirectory state;
    private Journal journal;
    private TaskTransfers.Inferred transfers = TaskTransfers.Inferred.NONE;

    @BeforeEach
    void makeFolders() throws IOException {
        home = Files.createDirectory(root.resolve("job")).toRealPath();
        outside = Files.createDirectory(root.resolve("outside"));
        state = new JobStateDirectory(Files.createDirectory(root.resolve("state")));
        request = new JobRequest(
                home,
                home.toString(),
                FolderAccess.Mode.WHOLE,
                root.resolve("user"),
                state.root(),
                "-",
                "job",
                new TreeMap<>(),
                Set.of(),
                "",
                JobRequest.Start.AS_LEFT,
                1,
                SchedulingOptions.DEFAULT,
                RunScope.WHOLE,
                true,
                false,
                false,
                List.of(),
                Set.of(),
                true,
                Map.of(),
                0022,
                new UsersFolder(home, state.root()));
        journal = Journal.open(state);
    }

    @AfterEach
    void closeJournal() {
        journal.close();
    }

    @ParameterizedTest
    @CsvSource({
        "old, oldplanted",
        "oldpla, oldplanted",
        "oldplanted, oldplanted",
        "oldother, oldotherplanted",
        "'', planted"
    })
    void aStreamAppendsOnceHoweverFarItCameBeforeACrash(String foundAfterCrash, String expected) throws IOException {
        Path log = Files.writeString(home.resolve("log"), "old");
        accept("echo planted >> log", ManifestEntry.appended("log", Blob.of(BYTES), 0644));
        OutputWriter.recover(request, journal, OWN_LAB, true);
        new StreamAppender(request, journal).appendAll();
        assertThat(log).hasContent("oldplanted");

        journal.close();
        Files.writeString(log, foundAfterCrash);
        journal = Journal.open(state);
        new StreamAppender(request, journal).appendAll();

        assertThat(log).hasContent(expected);
    }

    private static ManifestEntry file(String path) {
        return ManifestEntry.file(path, Blob.of(BYTES), 0666, 0);
    }

    private void accept(String command, ManifestEntry... outputs) throws IOException {
        new JobPlanner(
                        request,
                        journal,
                        view(),
                        new TaskList(
                                "list",
                                new ByteArrayInputStream(command.getBytes(UTF_8)),
                                transfers,
                                TaskProfile.PLAIN),
                        new PlanPurpose.Run())
                .begin(true, PlanProgress.UNWATCHED);
        var attempt = new AttemptId(
                1, 1, Journal.firstSerial(journal.header().orElseThrow().run()) + 1);
        journal.attempts().start(attempt, SITE, "beta", 0, "");
        journal.attempts()
                .finish(new AttemptResult(
                        attempt,
                        AttemptOutcome.SUCCEEDED,
                        0,
                        "",
                        1,
                        0,
                        Blob.EMPTY,
                        Blob.EMPTY,
                        new Manifest(List.of(outputs), List.of()),
                        List.of(new Bytes(BYTES))));
        journal.tasks().decide(attempt, TaskRecord.State.ACCEPTED);
        journal.commit();
    }

    private boolean place() throws IOException {
        var writer = new OutputWriter(
                request, journal, view(), new ManifestLookup(journal.files()), OWN_LAB, task -> Long.MAX_VALUE);
        long serial = journal.tasks().find(1).orElseThrow().result();
        TaskRecord.State outcome =
                writer.place(journal.attempts().find(serial).orElseThrow()).state();
        journal.tasks().settle(1, outcome);
        return outcome == TaskRecord.State.SUCCEEDED;
    }

    private FolderView view() throws IOException {
        return new FolderView(request, journal, false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "/etc/x", "a/../../x", "", ".", "a//b", "a/", "lone\uD800"})
    void aPathThatLeavesTheFolderCannotEvenBeDecoded(String path) {
        assertThatThrownBy(() -> file(path)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aFileCannotLandThroughALinkOfTheSameResult() throws IOException {
        accept("tool " + outside, ManifestEntry.link("exit", outside.toString()), file("exit/planted"));

        assertThat(place()).isFalse();
        assertThat(outside).isEmptyDirectory();
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void linksCannotClimbOutThroughEachOther() throws IOException {
        accept("tool", ManifestEntry.link("here", "."), ManifestEntry.link("up", "here/.."));

        assertThat(place()).isFalse();
    }

    @Test
    void aLinkToTheJobFolderDoesNotOpenTheWayBeyondIt() throws IOException {
        Files.createSymbolicLink(home.resolve("here"), Path.of("."));
        accept("tool", file("here/" + JobPaths.outside(outside.toRealPath() + "/planted")));

        assertThat(place()).isFalse();
        assertThat(outside).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"first.bam, true", "private, false", "., false", "../job/first.bam, false"})
    void aLinkBeyondTheJobFolderLeadsOnlyToAnOutput(String target, boolean allowed) throws IOException {
        Path folder = outside.toRealPath();
        transfers = new TaskTransfers.Inferred(List.of(), List.of(folder + "/*.bam"), List.of(), List.of());
        accept("tool .", ManifestEntry.link(JobPaths.outside(folder + "/last.bam"), target));

        assertThat(place()).isEqualTo(allowed);
        assertThat(Files.isSymbolicLink(folder.resolve("last.bam"))).isEqualTo(allowed);
    }

    @Test
    void aLinkAtHomeDoesNotOpenTheWayToAHiddenFolder() throws IOException {
        Files.createSymbolicLink(home.resolve("hooks"), Files.createDirectories(home.resolve(".git/hooks")));
        accept("tool", file("hooks/pre-commit"));

        place();

        assertThat(home.resolve(".git/hooks")).isEmptyDirectory();
    }

    @Test
    void aWorkerCannotDeleteOrOpenUpWhatTheCommandDidNotName() throws IOException {
        Path thesis = Files.writeString(home.resolve("thesis"), "years");
        FileTrees.setMode(Files.createDirectory(home.resolve("private")), 0700);
        accept("tool", ManifestEntry.deleted("thesis"));
        assertThat(place()).isFalse();
        assertThat(thesis).hasContent("years");

        accept("other", ManifestEntry.folder("private", 0777), file("new"));

        assertThat(place()).isTrue();
        assertThat(FileState.of(home.resolve("private")).mode()).isEqualTo(0700);
        assertThat(FileState.of(home.resolve("new")).mode()).isEqualTo(0664);
    }

    @Test
    void anotherLabsForbiddenOutputIsFoundBeforeItsResultIsAccepted() throws IOException {
        Files.writeString(home.resolve("thesis"), "years");
        accept("tool");
        var writer = new OutputWriter(
                request, journal, view(), new ManifestLookup(journal.files()), OWN_LAB, task -> Long.MAX_VALUE);
        TaskRecord task = journal.tasks().find(1).orElseThrow();

        assertThat(writer.forbiddenOutput(task, List.of(file("new")))).isEmpty();
        assertThat(writer.forbiddenOutput(task, List.of(file("new"), file("thesis"))))
                .hasValueSatisfying(why -> assertThat(why).startsWith("it changed thesis"));
    }

    @Test
    void aTaskWhoseAcceptedResultHasLostItsBytesRunsAgainAfterACrash() throws IOException {
        accept("tool", ManifestEntry.file("out", Blob.of("never stored".getBytes(UTF_8)), 0644, 0));

        OutputWriter.recover(request, journal, OWN_LAB, false);

        assertThat(journal.tasks().find(1).orElseThrow().state()).isEqualTo(TaskRecord.State.WAITING);
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aStagedFolderGivesWayToOneThatAnotherJobHasJustMade() throws IOException {
        Path staged = Files.createDirectory(home.resolve("staged"));
        Files.write(staged.resolve("ours"), BYTES);
        Path theirs =
                Files.createFile(Files.createDirectory(home.resolve("out")).resolve("theirs"));

        assertThat(ConfinedFolder.moveUnlessMade(staged, home.resolve("out"))).isFalse();

        assertThat(theirs).exists();
        assertThat(staged).doesNotExist();
    }

    @Test
    void aNewFolderLandsWholeAlthoughACrashLeftItHalfBuilt() throws IOException {
        Files.writeString(
                Files.createDirectory(home.resolve(state.temporaryName())).resolve("a"), "half");
        accept(
                "tool",
                ManifestEntry.folder("d", 0755),
                file("d.txt"),
                file("d/a"),
                ManifestEntry.folder("d/e", 0750),
                file("d/e/b"),
                file("d/unlisted/c"),
                file("d/z"));

        OutputWriter.recover(request, journal, OWN_LAB, false);

        assertThat(FileTrees.children(home).stream().map(FileNames::of)).containsOnly("d", "d.txt");
        assertThat(FileState.of(home.resolve("d/e")).mode()).isEqualTo(0750);
        for (String path : List.of("d.txt", "d/a", "d/e/b", "d/unlisted/c", "d/z")) {
            assertThat(home.resolve(path)).hasBinaryContent(BYTES);
            assertThat(journal.files().written(path).orElseThrow().stamp())
                    .isEqualTo(FileState.of(home.resolve(path)).stamp());
        }
    }

    @Test
    void placingIsFinishedAfterACrashBeforeOrAfterTheFilesMoved() throws IOException {
        Files.writeString(home.resolve("old"), "old");
        Files.writeString(home.resolve("gone"), "gone");
        accept(
                "tool old gone",
                file("old"),
                ManifestEntry.deleted("gone"),
                ManifestEntry.folder("d", 0755),
                file("d/new"));
        for (int crash = 0; crash < 2; crash++) {
            journal.close();
            journal = Journal.open(state);
            place();
        }
        journal.close();
        journal = Journal.open(state);

        OutputWriter.recover(request, journal, OWN_LAB, false);

        assertThat(journal.tasks().find(1).orElseThrow().state()).isEqualTo(TaskRecord.State.SUCCEEDED);
        assertThat(FileTrees.children(home).stream().map(FileNames::of)).containsOnly("old", "d");
        assertThat(home.resolve("d/new")).hasBinaryContent(BYTES);
        assertThat(state.trashOf(1).resolve("old")).hasContent("old");
        assertThat(state.trashOf(1).resolve("gone")).hasContent("gone");
    }
}
