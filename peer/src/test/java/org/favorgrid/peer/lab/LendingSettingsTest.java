package org.favorgrid.peer.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.peer.members.KnownLabTable.Decision.GRANTED;
import static org.favorgrid.peer.members.KnownLabTable.Decision.REFUSED;
import static org.favorgrid.peer.members.KnownLabTable.Decision.UNDECIDED;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whom the section [lending] lends to, and whom its limits bind. */
class LendingSettingsTest {
    private final Map<LabId, KnownLabTable.Lab> known = new LinkedHashMap<>();
    private final LabId beta = add("beta", "b", "b", GRANTED);
    private final LabId guest = add("guest", "c", "b", UNDECIDED);
    private final LabId namesake = add("beta-eeeeee", "e", "c", UNDECIDED);

    @TempDir
    Path folder;

    LendingSettingsTest() {
        add("refused", "d", "b", REFUSED);
        add("namesakes-guest", "f", "e", UNDECIDED);
    }

    private LabId add(String name, String digit, String inviter, KnownLabTable.Decision decision) {
        var id = new LabId(digit.repeat(32));
        known.put(
                id,
                new KnownLabTable.Lab(
                        id,
                        name,
                        "",
                        new Address("127.0.0.1", 7400),
                        new LabId(inviter.repeat(32)),
                        KnownLabTable.Membership.THROUGH_INVITER,
                        decision,
                        decision));
        return id;
    }

    private LendingSettings read(String lending) throws IOException {
        Path file =
                Files.writeString(folder.resolve("peer.toml"), "listen = \"127.0.0.1:7400\"\n[lending]\n" + lending);
        return PeerSettings.read(file).lending();
    }

    private List<String> lentTo(String lending) throws IOException {
        LendingSettings settings = read(lending);
        assertThat(known.values())
                .as("no setting sends jobs anywhere")
                .allMatch(
                        lab -> settings.grants(lab, known).sendsTo() == lab.id().equals(beta));
        return known.values().stream()
                .filter(lab -> settings.grants(lab, known).lendsTo())
                .map(KnownLabTable.Lab::name)
                .toList();
    }

    @Test
    void byDefaultOnlyAcceptedLabsAreLentTo() throws IOException {
        assertThat(lentTo("")).containsExactly("beta");
    }

    @Test
    void aLabVouchesOnlyForThoseThatItInvitedItself() throws IOException {
        assertThat(lentTo("vouched_by = [\"beta\"]")).containsExactly("beta", "guest");
    }

    @Test
    void aLabThatIsNotAcceptedVouchesByItsIdAndNotByItsName() throws IOException {
        assertThat(lentTo("vouched_by = [\"guest\"]")).containsExactly("beta");
        assertThat(read("vouched_by = [\"guest\"]").unresolved(known.values())).containsExactly("guest");
        assertThat(lentTo("vouched_by = [\"" + guest.hex() + "\"]")).containsExactly("beta", "beta-eeeeee");
    }

    @Test
    void allMembersLeavesOutOnlyThoseThatWereRefused() throws IOException {
        assertThat(lentTo("all_members = true")).containsExactly("beta", "guest", "beta-eeeeee", "namesakes-guest");
    }

    @Test
    void aNameCanTightenAStrangersLimitButNotLoosenIt() throws IOException {
        LendingPolicy policy = read("""
                [[lending.limit]]
                most_slots = 5
                [[lending.limit]]
                labs = ["beta"]
                most_slots = 50
                [[lending.limit]]
                labs = ["guest"]
                most_slots = 1
                """).policy(known.values());

        assertThat(List.of(beta, namesake, guest))
                .map(lab -> policy.limit(lab).maxSlots())
                .containsExactly(50, 5, 1);
    }
}
