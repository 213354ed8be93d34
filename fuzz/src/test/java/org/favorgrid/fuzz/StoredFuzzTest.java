package org.favorgrid.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.ManifestCodec;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** The seeds are made anew for each run, so that no key is kept in the repository. */
class StoredFuzzTest {
    private static final Address PEER = new Address("peer.example.org", 7400);

    @TempDir
    static Path folder;

    static Stream<byte[]> invitations() {
        var lab = new LabId("ab".repeat(16));
        var relayed = new LabContact(List.of(PEER, PEER), List.of(new LabContact.Relay(lab, List.of(PEER))), false);
        return Stream.of(Role.values())
                .map(role -> Invitation.create(role, role == Role.PEER ? relayed : LabContact.at(PEER), lab)
                        .token()
                        .getBytes(UTF_8));
    }

    @MethodSource("invitations")
    @FuzzTest
    void invitation(byte[] input) {
        String pasted = Inputs.text(input);
        try {
            assertThat(pasted.replaceAll("[^\\w-]", ""))
                    .isEqualTo(Invitation.parse(pasted).token());
        } catch (FavorException refusal) {
            assertThat(refusal.getMessage()).contains("invitation");
        }
    }

    static List<byte[]> keyFiles() throws IOException {
        LabAuthority lab = LabAuthority.found("alpha");
        lab.save(folder.resolve("lab.key"));
        lab.issue(Role.WORKER, "oak", PEER).save(folder.resolve("worker.key"));
        return List.of(Files.readAllBytes(folder.resolve("lab.key")), Files.readAllBytes(folder.resolve("worker.key")));
    }

    @MethodSource("keyFiles")
    @FuzzTest
    void keyFile(byte[] input) throws IOException {
        Inputs.asFile(input, "lab.key", LabAuthority::load);
        Inputs.asFile(input, "worker.key", file -> Credentials.load(file).dueForRenewal(Instant.EPOCH));
    }

    static Stream<byte[]> listings() {
        Blob blob = Blob.of(new byte[] {1});
        return Stream.of(ManifestCodec.encode(new Manifest(
                List.of(
                        ManifestEntry.folder("a", 0755),
                        ManifestEntry.file("a/b", blob, 0644, 7),
                        ManifestEntry.link("c", "a/b"),
                        ManifestEntry.deleted("d")),
                List.of(blob))));
    }

    @MethodSource("listings")
    @FuzzTest
    void listing(byte[] input) throws IOException {
        Manifest manifest;
        try {
            manifest = ManifestCodec.decode(input);
        } catch (IOException refusal) {
            assertThat(refusal).hasMessageNotContaining("null");
            return;
        }
        assertThat(ManifestCodec.decode(ManifestCodec.encode(manifest))).isEqualTo(manifest);
    }
}
