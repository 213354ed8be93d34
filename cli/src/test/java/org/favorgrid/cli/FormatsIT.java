package org.favorgrid.cli;

import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.cli.cluster.Clusters;
import org.favorgrid.cli.lab.Backups;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.client.fetch.SubmittedHere;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.ProbeOutput;
import org.favorgrid.protocol.Role;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.JobRecord;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.results.FetchDatabase;
import org.favorgrid.store.Database;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.worker.service.WorkerInstallation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every release has stored, as cli/src/test/formats/make saved it. */
class FormatsIT {
    private static final String JOB_FOLDER = "/run/fixture/job";

    /** Opens a database as its owner would. */
    private interface Opener {
        void open(Path file) throws IOException;
    }

    @RegisterExtension
    final Rig rig = new Rig();

    private Machine fixture;
    private FavorHome alpha;
    private FavorHome desk;

    static Stream<Path> releases() throws IOException {
        return FileTrees.children(Rig.CHECKOUT.resolve("cli/src/test/formats")).stream()
                .filter(file -> file.toString().endsWith(".tar.gz"));
    }

    static Stream<Path> releasesWithSpool() throws IOException {
        return releases().filter(file -> !file.endsWith("0.1.0.tar.gz"));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyDatabaseKeepsItsRowsAndEndsUpLikeANewOne(Path release) throws Exception {
        unpack(release);
        for (var database : databases().entrySet()) {
            Path old = database.getKey();
            Map<String, String> before = rowCounts(old);
            database.getValue().open(old);
            Path fresh = Files.createTempDirectory(rig.root(), "new").resolve(old.getFileName());
            database.getValue().open(fresh);

            assertThat(before.values()).as("rows in " + old).anyMatch(count -> !count.equals("0"));
            assertThat(rowCounts(old)).as("rows in " + old).containsAllEntriesOf(before);
            assertThat(schema(old))
                    .as("a released script of " + old.getFileName() + " has changed; add a new one instead")
                    .containsExactlyInAnyOrderElementsOf(schema(fresh));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aLabIsWhatItWasAndSoIsItsBackup(Path release) throws IOException {
        unpack(release);
        FavorHome restored = new FavorHome(FileTrees.createPrivate(rig.root().resolve("restored")));
        Backups.restore(fixture.file("backup.zip"), restored);

        for (FavorHome home : List.of(alpha, restored)) {
            LabChain lab = LabFolder.in(home).authority().lab();
            assertThat(LabFolder.in(home).settings().advertise().port()).isEqualTo(7400);
            assertThat(Credentials.load(home.userKey()).lab()).isEqualTo(lab);
            try (MemberDatabase memberDatabase = LabFolder.in(home).memberDatabase(lab);
                    LedgerDatabase books = LabFolder.in(home).ledger()) {
                memberDatabase.change(tables -> {
                    assertThat(tables.members().names(Role.USER)).containsExactly("operator");
                    assertThat(tables.members().names(Role.WORKER)).containsExactly("cluster", "w1");
                    assertThat(tables.invitations().all())
                            .anyMatch(issued -> issued.name().equals("later"));
                    assertThat(tables.controls().allowances())
                            .containsEntry("operator", new LabRules.Allowance(2, 100));
                    assertThat(tables.controls().placements().get("w1").duty()).isEqualTo(LabRules.Duty.DRAINED);
                    assertThat(tables.changes().latest(100))
                            .anyMatch(change -> change.what().equals("removed user gone"));
                    assertThat(books.account(tables.labs().welcome().get(0).id())
                                    .given())
                            .isPositive();
                    assertThat(tables.labs().named("beta"))
                            .extracting(KnownLabTable.Lab::lending, KnownLabTable.Lab::sending)
                            .containsOnly(KnownLabTable.Decision.GRANTED);
                });
                assertThat(books.runs(Instant.EPOCH, "", "", "w1", 100))
                        .anyMatch(run -> run.command().contains("seq 5000"));
            }
        }
    }

    @Test
    void theFirstStartAfterTheFirstReleaseListsTheLabsThatAreNoLongerLentTo() throws Exception {
        unpack(Rig.CHECKOUT.resolve("cli/src/test/formats/0.1.0.tar.gz"));
        LabFolder folder = LabFolder.in(alpha);
        Files.writeString(folder.settingsFile(), "listen = \"127.0.0.1:" + Rig.freePorts() + "\"\nweb = \"off\"\n");
        try (var old = DriverManager.getConnection("jdbc:sqlite:" + folder.membersFile());
                var statement = old.createStatement()) {
            statement.execute("UPDATE lab SET trust = 'AWAITING', address = '127.0.0.1:" + Rig.freePorts() + "'");
        }

        LabPeer.start(folder).close();
        LabPeer.start(folder).close();

        try (var operator = new OperatorSession(folder)) {
            operator.memberDatabase.change(tables -> {
                assertThat(tables.labs().named("beta").isUndecided()).isTrue();
                assertThat(tables.changes().latest(100))
                        .filteredOn(change -> change.what().startsWith("stopped lending to lab beta (id "))
                        .hasSize(1);
            });
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aWorkerAClusterAndAStreamAreWhatTheyWere(Path release) throws IOException {
        unpack(release);

        assertThat(Credentials.load(desk.worker().resolve("worker.key"))
                        .identity()
                        .name())
                .isEqualTo("w1");
        assertThat(WorkerInstallation.of(desk).sandboxed()).isTrue();
        assertThat(ProbeOutput.parse(Files.readString(desk.worker().resolve("speed"))))
                .hasSize(2);
        assertThat(Credentials.load(alpha.cluster().resolve("cluster.key"))
                        .identity()
                        .name())
                .isEqualTo("cluster");
        assertThat(Clusters.lastStatus(alpha)).contains("Cluster cluster of lab alpha");
        try (Journal stream = Journal.open(job(alpha, "check"))) {
            assertThat(stream.stream().lastItem()).isEqualTo(2);
            assertThat(stream.items().asideFrom("bad")).hasSize(1);
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aJobGoesOnFromItsResultsAndItsCheckpoint(Path release) throws IOException {
        unpack(release);
        String token = fixture.read("job/token");

        Running run = fixture.with("FAVOR_HOME", alpha.root().toString())
                .bash(
                        "exec bwrap --dev-bind / / --tmpfs /run --bind job %s --chdir %1$s %s run tasks.txt --checkpoint state --retries 0 --local"
                                .formatted(
                                        JOB_FOLDER,
                                        Texts.quoted(
                                                Rig.CHECKOUT.resolve("favor").toString())))
                .succeeds();

        assertThat(run.out()).startsWith("notes/a:3\nnotes/b:4\n1\n2\n").endsWith("5000\nbefore\nafter\n");
        assertThat(fixture.read("job/token")).isEqualTo(token);
        assertThat(fixture.read("job/log")).isEqualTo("counted\n");
        // The failed task runs again, and the other only from its checkpoint.
        assertThat(job(alpha, "tasks").status().orElseThrow().attempts()).isEqualTo(5 + 2);
    }

    @ParameterizedTest
    @MethodSource("releasesWithSpool")
    void aSubmittedJobKeepsItsTasksItsResultsAndWhatWasFetched(Path release) throws IOException {
        unpack(release);
        SpooledJob job = spooled().get(0);

        JobRecord record = JobRecord.read(job).orElseThrow();
        assertThat(record.succeeded()).isEqualTo(1);
        assertThat(SubmittedHere.notes(alpha))
                .extracting(SubmittedHere.Note::id)
                .containsExactly(record.id());
        try (Submission submission = Submission.open(job.submission(), job.folder(), job.software())) {
            assertThat(submission.next().orElseThrow().command()).startsWith("echo new >> log");
        }
        assertThat(FileList.read(job.root().resolve("submitted"))).containsKeys("handed.txt", "log");
        assertThat(job.folder().resolve("log")).hasContent("old\nnew\n");
        try (var fetches = new FetchDatabase(job)) {
            assertThat(fetches.of("out")).isNotEmpty();
        }
    }

    @Test
    void whatALaterReleaseStoredIsRefusedByName() throws Exception {
        unpack(releases().max(naturalOrder()).orElseThrow());
        for (var database : databases().entrySet()) {
            Path file = Files.copy(
                    database.getKey(),
                    Files.createTempDirectory(rig.root(), "later")
                            .resolve(database.getKey().getFileName()));
            query(file, "PRAGMA user_version = 99");
            refuses(file, () -> database.getValue().open(file));
        }
        Path state = desk.worker();
        Files.writeString(state.resolve("format"), "99\n");
        refuses(state, desk::worker);
        state = alpha.cluster();
        Files.writeString(state.resolve("format"), "99\n");
        refuses(state, alpha::cluster);
        fixture.bash("sed -i 's/^format=.*/format=99/' alpha/peer/lab.key").succeeds();
        refuses(LabFolder.in(alpha).authorityFile(), LabFolder.in(alpha)::authority);
        Path backup = Backups.ofFormat(99, fixture.file("later.zip"));
        refuses(backup, () -> Backups.restore(backup, desk));
        assertThatThrownBy(() -> ManifestCodec.decode(new byte[] {99})).hasMessageContaining("newer FavorGrid");
    }

    private static void refuses(Path what, ThrowingCallable opening) {
        assertThatThrownBy(opening)
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(what + " was written by a newer FavorGrid (format 99");
    }

    private void unpack(Path release) throws IOException {
        fixture = rig.machine("fixture");
        fixture.bash("tar -xpzf " + Texts.quoted(release.toString())).succeeds();
        alpha = new FavorHome(fixture.file("alpha"));
        desk = new FavorHome(fixture.file("w1"));
    }

    private Map<Path, Opener> databases() throws IOException {
        LabChain lab = LabFolder.in(alpha).authority().lab();
        Map<Path, Opener> all = new LinkedHashMap<>();
        all.put(LabFolder.in(alpha).membersFile(), file -> new MemberDatabase(file, lab).close());
        all.put(LabFolder.in(alpha).ledgerFile(), file -> new LedgerDatabase(file).close());
        all.put(LabFolder.in(alpha).historyFile(), file -> new MetricHistory(file).close());
        all.put(
                fixture.file("beta/user/digests.db"),
                file -> Database.open(file, Database.migrationsOf(DigestCache.class))
                        .close());
        for (String home : List.of("alpha", "beta")) {
            for (Path job : FileTrees.children(fixture.file(home + "/jobs"))) {
                all.put(
                        new JobStateDirectory(job).journal(),
                        file -> Journal.open(new JobStateDirectory(file.getParent()))
                                .close());
            }
        }
        for (SpooledJob job : spooled()) {
            all.put(job.fetches(), file -> new FetchDatabase(new SpooledJob(file.getParent())).close());
        }
        assertThat(all.keySet()).allMatch(Files::exists);
        return all;
    }

    private List<SpooledJob> spooled() throws IOException {
        Path user = fixture.file("alpha/peer/spool/operator");
        return Files.exists(user)
                ? FileTrees.children(user).stream().map(SpooledJob::new).toList()
                : List.of();
    }

    private static JobStateDirectory job(FavorHome home, String name) throws IOException {
        for (Path folder : FileTrees.children(home.jobs())) {
            if (new JobStateDirectory(folder).status().orElseThrow().name().equals(name)) {
                return new JobStateDirectory(folder);
            }
        }
        throw new AssertionError("no job is called " + name);
    }

    private static Map<String, String> rowCounts(Path file) throws SQLException {
        Map<String, String> counts = new TreeMap<>();
        for (String table : query(file, "SELECT name FROM sqlite_schema WHERE type = 'table'")) {
            counts.put(table, query(file, "SELECT count(*) FROM " + table).get(0));
        }
        return counts;
    }

    /** The statements that make it, without their comments and spacing. */
    private static List<String> schema(Path file) throws SQLException {
        return query(file, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL").stream()
                .map(sql -> sql.replaceAll("--.*|\\s", ""))
                .toList();
    }

    /** Not through {@link Database}, which would convert the file first. */
    private static List<String> query(Path file, String sql) throws SQLException {
        List<String> column = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
                Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                    column.add(rows.getString(1));
                }
            }
        }
        return column;
    }
}
