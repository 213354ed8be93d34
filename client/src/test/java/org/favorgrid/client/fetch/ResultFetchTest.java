package org.favorgrid.client.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFetchTest {
    private FetchRig rig;
    private Path folder;

    @BeforeEach
    void submit(@TempDir Path temporary) throws IOException {
        rig = new FetchRig(temporary);
        folder = rig.folder;
        rig.userWrites("data", "submitted");
        rig.userWrites("log", "old\n");
        rig.submit("data", "log");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void whatResultsReplaceOrDeleteGoesToTheTrash() throws IOException {
        rig.taskWrites("data", "result");
        rig.taskWrites("out/deep/1", "one");
        rig.taskLinks("latest", "out/deep/1");
        rig.taskDeletes("log");

        assertThat(rig.fetch().isComplete()).isTrue();

        assertThat(folder.resolve("data")).hasContent("result");
        assertThat(folder.resolve("latest")).isSymbolicLink().hasContent("one");
        assertThat(folder.resolve("log")).doesNotExist();
        assertThat(FetchRig.textsIn(rig.machine("laptop").state().trash()))
                .containsExactlyInAnyOrder("submitted", "old\n");
    }

    @Test
    void aLaterFetchBringsOnlyWhatIsNewOverManyPages() throws IOException {
        for (int task = 0; task < ResultSource.BATCH + 5; task++) {
            rig.taskWrites("out/" + task, "x");
        }
        rig.fetch();
        assertThat(FileTrees.children(folder.resolve("out"))).hasSize(ResultSource.BATCH + 5);
        rig.bytesRead = 0;
        rig.taskWrites("out/new", "abc");

        rig.fetch("desktop", Optional.empty());

        assertThat(rig.bytesRead).isEqualTo(3);
        assertThat(rig.fetch().lines()).containsExactly("There is nothing new for " + folder + ".");
    }

    @Test
    void anEditedFileStaysAndTheRestLands() throws IOException {
        rig.taskWrites("data", "result");
        rig.taskDeletes("log");
        rig.taskWrites("other", "lands");
        rig.userWrites("data", "SUBMITTED");
        rig.userWrites("log", "mine");

        FetchReport report = rig.fetch();

        assertThat(report.hasRefusals()).isTrue();
        assertThat(report.lines()).anyMatch(line -> line.startsWith("data was edited"));
        assertThat(FetchRig.textsIn(folder)).containsExactlyInAnyOrder("SUBMITTED", "mine", "lands");
        assertThat(FetchRig.textsIn(rig.machine("laptop").state().aside())).containsExactly("result");

        Files.delete(folder.resolve("data"));
        Files.delete(folder.resolve("log"));
        assertThat(rig.fetch().isComplete()).isTrue();
        assertThat(folder.resolve("data")).hasContent("result");
    }

    @Test
    void aFileThatIsEditedWhileItsResultArrivesStays() throws IOException {
        rig.taskWrites("data", "result");
        rig.whileReading = () -> rig.userWrites("data", "just edited");

        assertThat(rig.fetch().hasRefusals()).isTrue();

        assertThat(FetchRig.textsIn(folder)).containsExactlyInAnyOrder("just edited", "old\n");
        assertThat(FetchRig.textsIn(rig.machine("laptop").state().aside())).containsExactly("result");
    }

    @Test
    void editingAFetchedResultIsNoConflictUntilThereIsANewOne() throws IOException {
        rig.taskWrites("data", "first");
        rig.fetch();
        rig.userWrites("data", "mine");
        assertThat(rig.fetch("desktop", Optional.empty()).isComplete()).isTrue();

        rig.taskWrites("data", "second");

        assertThat(rig.fetch().hasRefusals()).isTrue();
        assertThat(folder.resolve("data")).hasContent("mine");
    }

    @Test
    void anOutputThatIsTakenBackGoesUnlessItWasEdited() throws IOException {
        rig.taskWrites("a", "first");
        rig.taskWrites("b", "second");
        rig.fetch();
        rig.userWrites("b", "mine");
        rig.takeBack("a");
        rig.takeBack("b");

        assertThat(rig.fetch().isComplete()).isTrue();

        assertThat(folder.resolve("a")).doesNotExist();
        assertThat(folder.resolve("b")).hasContent("mine");
    }

    @Test
    void nothingLandsThroughALink() throws IOException {
        Path elsewhere = Files.createDirectory(rig.root.resolve("elsewhere"));
        Files.createSymbolicLink(folder.resolve("out"), elsewhere);
        Files.createSymbolicLink(folder.resolve("sum"), elsewhere.resolve("sum"));
        rig.taskWrites("out/1", "one");
        rig.taskAppends("sum", "line\n");

        assertThat(rig.fetch().hasRefusals()).isTrue();

        assertThat(elsewhere).isEmptyDirectory();
    }

    @Test
    void aFileThatArrivesDamagedDoesNotLand() throws IOException {
        rig.taskWrites("data", "result");
        rig.taskWrites("sound", "fine");
        rig.onTheWay = bytes -> {
            bytes[2]++;
            return bytes;
        };

        assertThat(rig.fetch().isComplete()).isFalse();

        assertThat(FetchRig.textsIn(folder)).containsExactlyInAnyOrder("submitted", "old\n", "fine");
    }

    @Test
    void linesAreAppendedOnceBesideTheUsersOwn() throws IOException {
        rig.taskAppends("log", "1\n");
        rig.userAppends("log", "mine\n");
        rig.fetch();
        rig.userAppends("log", "more\n");
        rig.fetch("desktop", Optional.empty());
        rig.taskAppends("log", "2\n");
        rig.fetch("desktop", Optional.empty());
        rig.fetch();

        assertThat(Files.readString(folder.resolve("log"))).isEqualTo("old\nmine\n1\nmore\n2\n");
    }

    @Test
    void linesThatAnotherJobAppendedAreNotTakenForThisOnes() throws IOException {
        rig.taskAppends("log", "done\n");
        rig.userAppends("log", "done\n");

        rig.fetch();

        assertThat(Files.readString(folder.resolve("log"))).isEqualTo("old\ndone\ndone\n");
    }

    @Test
    void anAppendThatWasCutOffIsFinished() throws IOException {
        rig.taskAppends("log", "first\nsecond\nthird\n");
        rig.killAt = 2;
        assertThatThrownBy(rig::fetch).isInstanceOf(FetchRig.Killed.class);
        rig.userAppends("log", "first\nsec");

        rig.fetch("desktop", Optional.empty());

        assertThat(Files.readString(folder.resolve("log"))).isEqualTo("old\nfirst\nsecond\nthird\n");
    }

    @Test
    void aJobThatStartsAfreshAppendsAgain() throws IOException {
        rig.taskAppends("log", "1\n");
        rig.fetch();
        rig.submit("data", "log");
        rig.startAfresh();
        rig.taskAppends("log", "1\n");

        rig.fetch();

        assertThat(Files.readString(folder.resolve("log"))).isEqualTo("old\n1\n1\n");
    }

    @Test
    void anOutsideOutputLandsOnlyWhereThisMachineNamedOne() throws IOException {
        String named = JobPaths.outside(rig.root + "/scratch/out");
        rig.taskWrites(named + "/1", "named");
        rig.taskWrites(JobPaths.outside(rig.root + "/scratch/profile"), "not named");

        assertThat(rig.fetch("desktop", Optional.empty()).hasRefusals()).isTrue();
        assertThat(rig.root.resolve("scratch")).doesNotExist();

        rig.machine("laptop").remember("job", folder, List.of(named), 0);
        assertThat(rig.fetch().hasRefusals()).isTrue();
        assertThat(FetchRig.textsIn(rig.root.resolve("scratch"))).containsExactly("named");

        Path to = rig.root.resolve("copy");
        assertThat(rig.fetch("desktop", Optional.of(to)).isComplete()).isTrue();
        assertThat(FetchRig.textsIn(to.resolve("outside-the-job-folder")))
                .containsExactlyInAnyOrder("named", "not named");
    }

    @Test
    void aMachineWithoutTheFolderIsAskedForAnother() throws IOException {
        FileTrees.delete(folder);

        assertThatThrownBy(rig::fetch).isInstanceOf(FavorException.class).hasMessageContaining("--to DIR");
    }

    @Test
    void filesThatTheLabKeptAsideComeHomeOnce() throws IOException {
        rig.keepAside("task-1-1.0/out/half", "half");
        rig.fetch();
        rig.fetch();

        assertThat(rig.machine("laptop").state().aside().resolve("task-1-1.0/out/half"))
                .hasContent("half");
        assertThat(rig.bytesRead).isEqualTo(4);
    }

    @Test
    void noRangeLeadsOutOfTheJob() throws IOException {
        rig.taskLinks("out", folder.toString());
        rig.taskLinks("secret", folder + "/data");

        assertThat(rig.read(List.of(
                                new ResultSource.Range(false, "out/data", 0, 1),
                                new ResultSource.Range(false, "secret", 0, 1)))
                        .readAllBytes())
                .containsExactly(0, 0);
        assertThatThrownBy(() -> new ResultSource.Range(true, "../journal.db", 0, 1))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
