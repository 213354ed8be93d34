package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.upload.FilePacks;
import org.favorgrid.spool.upload.SubmitMessages;
import org.favorgrid.spool.upload.SubmitRequests;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.InertLinks;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What goes to the lab with a job, and how often. */
class SubmittedFilesTest {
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
    void visibleAndNamedFilesArriveAsTheyAre() throws IOException {
        Path script = lab.write("bin/run", "echo\n");
        FileTrees.setModeAndTime(script, 0750, 1_234_567_890_123_456_789L);
        Files.createDirectory(ana.folder.resolve("empty"));
        Files.createSymbolicLink(ana.folder.resolve("link"), Path.of("../nowhere"));
        String latin = FileNames.ofBytes(new byte[] {'c', 'a', 'f', (byte) 0xE9});
        Files.writeString(FileNames.resolve(ana.folder, latin), "old name");
        for (String path : List.of(".named", ".secret", ".git/config", "scratch/big", "nothing")) {
            lab.write(path, path.equals("nothing") ? "" : "text");
        }
        lab.write(".favorignore", "scratch/\n");
        FileTrees.setModeAndTime(script.getParent(), 0550, 1_000_000_000L);
        Path beside = Files.writeString(root.toRealPath().resolve("beside"), "outside");

        SpooledJob job = ana.store(lab.tasks("a", "cat .named").with(RunOption.INPUTS, beside.toString()));

        assertThat(FileTrees.children(job.folder()).stream().map(FileNames::of))
                .containsExactlyInAnyOrder(
                        "bin", "empty", "link", latin, ".named", ".favorignore", "nothing", JobPaths.OUTSIDE);
        for (String path : List.of("bin/run", "bin", "empty", latin)) {
            assertThat(FileState.of(FileNames.resolve(job.folder(), path)))
                    .usingRecursiveComparison()
                    .comparingOnlyFields("type", "mode", "modified")
                    .isEqualTo(FileState.of(FileNames.resolve(ana.folder, path)));
        }
        assertThat(InertLinks.target(job.folder().resolve("link"))).isEqualTo("../nowhere");
        assertThat(job.folder().resolve(JobPaths.outside(beside.toString()))).hasContent("outside");
        try (Submission submission = Submission.open(job.submission(), job.folder(), job.software())) {
            assertThat(submission.stayed())
                    .filteredOn(path -> !JobPaths.isOutside(path))
                    .containsExactly(".git", ".secret");
        }
    }

    @Test
    void withOnlyInputsOnlyNamedFilesGoAndANamedLinkGoesAsItsTarget() throws IOException {
        lab.write("data/one", "1");
        lab.write("data/two", "2");
        Files.createSymbolicLink(ana.folder.resolve("ref"), Files.writeString(root.resolve("far"), "far"));

        SpooledJob job = ana.store(lab.tasks("a", "cat data/one")
                .with(RunOption.ONLY_INPUTS, "true")
                .with(RunOption.INPUTS, "ref"));

        assertThat(job.folder().resolve("data").toFile().list()).containsExactly("one");
        assertThat(job.folder().resolve("ref")).hasContent("far");
    }

    @Test
    void softwareInTheJobFolderTravelsOnceAndIsSharedBetweenAUsersJobs() throws IOException {
        Files.createDirectory(ana.folder.resolve("tools"));
        ana.writeRandom("tools/library", 600_000);

        SpooledJob first = ana.store(lab.tasks("a", "true")
                .with(RunOption.SOFTWARE, ana.folder.resolve("tools").toString()));
        assertThat(first.folder().resolve("tools")).isEmptyDirectory();
        assertThat(ana.bytesSent).isBetween(600_000L, 700_000L);
        long used = ana.spool.space().figures("ana").used();

        ana.store(lab.tasks("b", "true")
                .with(RunOption.SOFTWARE, ana.folder.resolve("tools").toString()));
        assertThat(ana.bytesSent).isLessThan(100_000);
        assertThat(ana.spool.space().figures("ana").used()).isLessThan(2 * used - 500_000);
    }

    @Test
    void noFileIsSentTwiceForOneUserAndNoneIsSharedWithAnother() throws IOException {
        Path big = ana.writeRandom("big", 300_000);
        SpooledJob first = ana.store(lab.tasks("a", "true"));
        assertThat(ana.notes)
                .containsSequence(
                        "The job takes 1 file with 300.0 kB to the lab.", "Sending the 300.0 kB that the lab lacks.");

        Files.move(big, ana.folder.resolve("renamed"));
        ana.store(lab.tasks("a", "true"));
        assertThat(ana.bytesSent).isLessThan(100_000);
        SpooledJob second = ana.store(lab.tasks("b", "true"));
        assertThat(ana.bytesSent).isLessThan(100_000);
        assertThat(second.folder().resolve("renamed")).hasSameBinaryContentAs(ana.folder.resolve("renamed"));
        assertThat(Files.isSameFile(
                        first.folder().resolve("renamed"), second.folder().resolve("renamed")))
                .isFalse();

        ana.name = "bob";
        String id = ana.spool.record(first).orElseThrow().id();
        assertThatThrownBy(() -> ana.spool.find("bob", id)).hasMessageContaining("no job is called");
        ana.store(lab.tasks("a", "true"));
        assertThat(ana.bytesSent).isGreaterThan(300_000);
    }

    @Test
    void smallFilesTravelCompressedAndAreHashedOnce() throws IOException {
        for (int n = 0; n < 100; n++) {
            lab.write("many/" + n, (n + " again\n").repeat(1000));
        }
        await().until(() -> DigestCache.isSettled(FileState.of(ana.folder.resolve("many/99"))));

        ana.store(lab.tasks("a", "true"));
        assertThat(ana.bytesHashed).hasValueGreaterThan(800_000);
        assertThat(ana.bytesSent).isLessThan(50_000);

        ana.store(lab.tasks("b", "true"));
        assertThat(ana.bytesHashed).hasValue(0);
    }

    @Test
    void aCutTransferGoesOnFromWhatHasArrivedEvenAtAnotherPeerProcess() throws IOException {
        Path big = ana.writeRandom("big", 5 << 20);
        ana.wire = (operation, request) -> {
            if (ana.bytesSent > 1 << 20) {
                ana.wire = (same, unharmed) -> unharmed;
                ana.restart();
            }
            return operation.equals("submit-send") ? Blobs.first(7 << 19, request) : request;
        };

        SpooledJob job = ana.store(lab.tasks("a", "true"));

        assertThat(ana.notes).anyMatch(note -> note.startsWith("The transfer was cut"));
        assertThat(ana.bytesSent).isLessThan(6 << 20);
        assertThat(job.folder().resolve("big")).hasSameBinaryContentAs(big);
        assertThat(job.incoming()).doesNotExist();
    }

    @Test
    void aFileThatChangesDuringTheCopyLeavesTheLastSubmissionAsItWas() throws IOException {
        lab.write("in", "first");
        SpooledJob job = ana.store(lab.tasks("a", "cat in"));
        lab.write("in", "second");
        lab.write("more", "new");
        ana.wire = (operation, request) -> {
            if (operation.equals("submit-send")) {
                lab.write("in", "and a third");
            }
            return request;
        };

        assertThatThrownBy(() -> ana.submit(lab.tasks("a", "cat in")))
                .hasMessageContaining("in changed while it was being copied");

        assertThat(job.folder().toFile().list()).containsExactly("in");
        assertThat(job.folder().resolve("in")).hasContent("first");
    }

    @Test
    void aListThatLeadsThroughALinkIsRefused() throws IOException {
        Path list = root.resolve("list");
        Blob blob = Blob.of(new byte[] {1});
        long bytes = FileList.write(
                List.of(ManifestEntry.link("a", root.toString()), ManifestEntry.file("a/b", blob, 0644, 1)), list);
        var offer = new SubmitMessages.Offer(
                new SubmitMessages.Ticket("0".repeat(12), "t"),
                blob,
                Set.of(),
                1,
                false,
                new FileList.Size(2, bytes, Files.size(list)));

        assertThatThrownBy(() -> new SubmitRequests(ana::ask).offer(offer, list))
                .hasMessageContaining("does not describe a folder");

        assertThat(Spool.foldersIn(ana.spool.root())).isEmpty();
    }

    @Test
    void bytesThatAreWrongOrWereNotAskedForAreNotKept() throws IOException {
        Path list = root.resolve("list");
        FileList.write(List.of(), list);
        var ticket = new SubmitMessages.Ticket("0".repeat(12), "t");
        var requests = new SubmitRequests(ana::ask);
        List<SubmitMessages.Lack> lacks = requests.offer(
                new SubmitMessages.Offer(
                        ticket, Blob.of(new byte[] {1}), Set.of(), 1, false, new FileList.Size(0, 0, Files.size(list))),
                list);
        FilePacks.Source zeros = lack -> new ByteArrayInputStream(new byte[1]);

        assertThat(requests.send(ticket, new FilePacks(lacks, zeros, bytes -> {})))
                .isFalse();
        assertThatThrownBy(() -> requests.send(ticket, new FilePacks(lacks, zeros, bytes -> {})))
                .hasMessageContaining("more was sent");
        assertThat(requests.commit(ticket).id()).isEmpty();
        assertThat(Spool.foldersIn(ana.spool.root())).isEmpty();
    }
}
