package org.favorgrid.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.doctor.Finding.Level.OK;
import static org.favorgrid.doctor.Finding.Level.PROBLEM;
import static org.favorgrid.doctor.Finding.Level.WARNING;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.doctor.Finding.Check;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Enrolment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @TempDir
    Path root;

    @Test
    void aNewHomeIsCheckedForRunningJobsHereAndLeftEmpty() throws IOException {
        FavorHome home = home("new");
        DoctorReport checkup = DoctorReport.of(home);

        assertThat(checkup.roles()).isEmpty();
        assertThat(checkup.findings())
                .extracting(Finding::check)
                .containsExactly(Check.SANDBOX, Check.MOUNTS, Check.CLOCK, Check.DISK);
        assertThat(home.root()).isEmptyDirectory();
    }

    @Test
    void aStoppedPeerIsToldWhichPortIsTakenAndWhichFileIsWrong() throws IOException {
        FavorHome home = lab("alpha", Optional.empty());
        int port = LabFolder.in(home).settings().listen().port();
        FileTrees.setMode(LabFolder.in(home).authorityFile(), 0644);
        try (var squatter = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThat(said(home, PROBLEM))
                    .contains(
                            "cannot take port " + squatter.getLocalPort(),
                            "peer is not running",
                            "chmod 600",
                            "favor follow");
        }
        Files.writeString(LabFolder.in(home).settingsFile(), "lisen = 1");
        assertThat(said(home, PROBLEM)).contains("peer.toml:1");
    }

    @Test
    @SuppressWarnings("try") // the peer is only held
    void membersLearnWhetherThePeerTakesThem() throws IOException {
        FavorHome alpha = lab("alpha", Optional.empty());
        try (LabPeer peer = LabPeer.start(LabFolder.in(alpha));
                var operator = new OperatorSession(LabFolder.in(alpha))) {
            FavorHome desk = home("desk");
            Enrolment.joinAsMember(
                    invite(operator, Role.WORKER, "w1"), desk.worker().resolve("worker.key"));
            Files.writeString(desk.root().resolve("worker.toml"), "shares = ['gone']");
            assertThat(said(desk, OK)).contains("accepts worker w1");
            assertThat(said(desk, PROBLEM)).contains("it is not running", "cannot read its share");

            operator.actions.remove(Role.WORKER, "w1");
            assertThat(said(desk, PROBLEM)).contains("worker w1 was removed from lab alpha");

            FavorHome beta = lab("beta", Optional.of(invite(operator, Role.PEER, "beta")));
            Rig.eventually()
                    .untilAsserted(() -> assertThat(said(beta, OK)).contains("lab alpha answers", "that of lab alpha"));
            operator.actions.remove(Role.PEER, "beta");
            assertThat(said(beta, WARNING)).contains("has shut out lab beta");
        }
    }

    @Test
    void measuresTurnFromGoodToBad() {
        assertThat(Stream.of(59, -61, 86_400)
                        .map(seconds -> DoctorThresholds.clock("x", Duration.ofSeconds(seconds))
                                .level()))
                .containsExactly(OK, WARNING, PROBLEM);
        assertThat(DoctorThresholds.clock("x", Duration.ofHours(-2)).found()).contains("behind");
        assertThat(Stream.of(1024L, 1023L, 99L)
                        .map(megabytes ->
                                DoctorThresholds.room("x", megabytes << 20, "y").level()))
                .containsExactly(OK, WARNING, PROBLEM);
        assertThat(Stream.of(31, 29, -1)
                        .map(left -> DoctorThresholds.certificate("x", day(-300), day(left), NOW, false)
                                .level()))
                .containsExactly(OK, WARNING, PROBLEM);
        assertThat(DoctorThresholds.certificate("x", day(-400), day(-1), NOW, true)
                        .level())
                .isEqualTo(WARNING);
        assertThat(DoctorThresholds.certificate("x", day(1), day(366), NOW, true)
                        .check())
                .isEqualTo(Check.CLOCK);
        assertThat(Stream.of(-1, -3, -31)
                        .map(taken -> DoctorThresholds.backup(Optional.of(day(taken)), Optional.of(day(2 * taken)), NOW)
                                .level()))
                .containsExactly(OK, OK, WARNING);
        assertThat(DoctorThresholds.backup(Optional.of(day(-2)), Optional.of(day(-1)), NOW)
                        .found())
                .contains("removed");
    }

    private static Instant day(int number) {
        return NOW.plus(Duration.ofDays(number));
    }

    private static String said(FavorHome home, Finding.Level level) {
        List<Finding> findings = DoctorReport.of(home).findings();
        assertThat(findings)
                .allMatch(each -> (each.level() == OK) == each.remedy().isEmpty());
        return findings.stream().filter(each -> each.level() == level).toList().toString();
    }

    private static Invitation invite(OperatorSession operator, Role role, String name) throws IOException {
        return operator.actions.invite(role, name, 1, Duration.ofDays(1));
    }

    private FavorHome home(String name) throws IOException {
        return new FavorHome(FileTrees.createPrivate(root.resolve(name)));
    }

    private FavorHome lab(String name, Optional<Invitation> invitation) throws IOException {
        FavorHome home = home(name);
        var address = new Address("127.0.0.1", Rig.freePorts());
        LabFolder.in(home).create(name, address, address, Optional.empty(), invitation, "operator", home.userKey());
        return home;
    }
}
