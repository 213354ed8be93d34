package org.favorgrid.broker.deliver;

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
import org.favorgrid.broker.core.Strategy;
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.broker.describe.Transfers;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.broker.plan.Planner;
import org.favorgrid.broker.plan.TaskList;
import org.favorgrid.broker.usage.TaskInputs;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;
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
class PlacerTest {
    private static final Site SITE = new Site(new LabId("a".repeat(32)), "w1");
    private static final LabId OWN_LAB = new LabId("b".repeat(32));
    private static final byte[] BYTES = "planted".getBytes(UTF_8);

    @TempDir
    Path root;

    private Path home;
    private Path outside;
    private JobRequest request;
    private JobFolder state;
    private Journal journal;

    @BeforeEach
    void makeFolders() throws IOException {
        home = Files.createDirectory(root.resolve("job")).toRealPath();
        outside = Files.createDirectory(root.resolve("outside"));
        state = new JobFolder(Files.createDirectory(root.resolve("state")));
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
                Strategy.DEFAULT,
                false,
                true,
                false,
                Map.of(),
                0022);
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
        accept("echo planted >> log", Entry.appended("log", Blob.of(BYTES), 0644));
        Placer.recover(request, journal, OWN_LAB, true);
        new PromptAppender(request, journal).appendAll();
        assertThat(log).hasContent("oldplanted");

        journal.close();
        Files.writeString(log, foundAfterCrash);
        journal = Journal.open(state);
        new PromptAppender(request, journal).appendAll();

        assertThat(log).hasContent(expected);
    }

    private static Entry file(String path) {
        return Entry.file(path, Blob.of(BYTES), 0666, 0);
    }

    private void accept(String command, Entry... outputs) throws IOException {
        Planner.of(
                        request,
                        journal,
                        view(),
                        new TaskList(
                                "list",
                                new ByteArrayInputStream(command.getBytes(UTF_8)),
                                Transfers.Inferred.NONE,
                                Profile.PLAIN))
                .begin(true, planned -> {});
        var attempt = new AttemptId(
                1, 1, Journal.firstSerial(journal.header().orElseThrow().run()) + 1);
        journal.attempts().start(attempt, SITE, "beta", 0, "");
        journal.attempts()
                .finish(new Result(
                        attempt,
                        Outcome.SUCCEEDED,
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
        var placer =
                new Placer(request, journal, view(), new TaskInputs(journal.files()), OWN_LAB, task -> Long.MAX_VALUE);
        return placer.place(journal.tasks().find(1).orElseThrow()).state() == TaskRecord.State.SUCCEEDED;
    }

    private FolderView view() throws IOException {
        return new FolderView(home, state.root(), journal, false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "/etc/x", "a/../../x", "", ".", "a//b", "a/", "lone\uD800"})
    void aPathThatLeavesTheFolderCannotEvenBeDecoded(String path) {
        assertThatThrownBy(() -> file(path)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aFileCannotLandThroughALinkOfTheSameResult() throws IOException {
        accept("tool " + outside, Entry.link("exit", outside.toString()), file("exit/planted"));

        assertThat(place()).isFalse();
        assertThat(outside).isEmptyDirectory();
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void linksCannotClimbOutThroughEachOther() throws IOException {
        accept("tool", Entry.link("here", "."), Entry.link("up", "here/.."));

        assertThat(place()).isFalse();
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
        accept("tool", Entry.deleted("thesis"));
        assertThat(place()).isFalse();
        assertThat(thesis).hasContent("years");

        accept("other", Entry.folder("private", 0777), file("new"));

        assertThat(place()).isTrue();
        assertThat(FileState.of(home.resolve("private")).mode()).isEqualTo(0700);
        assertThat(FileState.of(home.resolve("new")).mode()).isEqualTo(0664);
    }

    @Test
    void placingIsFinishedAfterACrashBeforeOrAfterTheFilesMoved() throws IOException {
        Files.writeString(home.resolve("old"), "old");
        Files.writeString(home.resolve("gone"), "gone");
        accept("tool old gone", file("old"), Entry.deleted("gone"), Entry.folder("d", 0755), file("d/new"));
        for (int crash = 0; crash < 2; crash++) {
            journal.close();
            journal = Journal.open(state);
            place();
        }
        journal.close();
        journal = Journal.open(state);

        Placer.recover(request, journal, OWN_LAB, false);

        assertThat(journal.tasks().find(1).orElseThrow().state()).isEqualTo(TaskRecord.State.SUCCEEDED);
        assertThat(FileTrees.children(home).stream().map(FileNames::of)).containsOnly("old", "d");
        assertThat(home.resolve("d/new")).hasBinaryContent(BYTES);
        assertThat(state.trashOf(1).resolve("old")).hasContent("old");
        assertThat(state.trashOf(1).resolve("gone")).hasContent("gone");
    }
}
