package org.favorgrid.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
    private final LabAuthority alpha = LabAuthority.found("alpha");
    private final Credentials ana = alpha.issue(Role.USER, "ana", new Address("::1", 47000));

    @TempDir
    Path folder;

    @Test
    void keysComeBackFromOneFileThatOnlyItsOwnerReads() throws IOException {
        Path file = folder.resolve("keys/ana");
        ana.withPeer(new Address("localhost", 1)).save(file);
        ana.save(file);
        alpha.save(folder.resolve("lab"));

        Credentials loaded = LabAuthority.load(folder.resolve("lab")).renew(Credentials.load(file));

        assertThat(loaded.identity()).isEqualTo(ana.identity());
        assertThat(loaded.peer()).isEqualTo(ana.peer());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(file.getParent().toFile().list()).containsExactly("ana");
    }

    @Test
    void aMissingDamagedOrNewerFileSaysWhatToDo() throws IOException {
        Path file = folder.resolve("ana");
        assertThatThrownBy(() -> Credentials.load(file)).hasMessageContaining("Ask your lab's operator");

        ana.save(file);
        String text = Files.readString(file);
        assertThatThrownBy(() -> LabAuthority.load(file)).hasMessageContaining("not a file of lab authority");

        Files.writeString(file, text.replace("format=1", "format=2"));
        assertThatThrownBy(() -> Credentials.load(file)).hasMessageContaining("newer FavorGrid");

        Files.writeString(file, text.substring(0, text.length() / 2));
        assertThatThrownBy(() -> Credentials.load(file))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("damaged");
    }
}
