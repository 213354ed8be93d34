package org.favorgrid.software.binary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.commons.io.IOUtils;
import org.favorgrid.protocol.TaskNeeds;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQLite's driver brings real libraries for many systems. What is expected of them is what readelf and objdump show. */
class BinaryPlatformTest {
    private static final byte[] WHOLE = sqlite("Linux/x86_64/libsqlitejdbc.so");

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Linux/x86_64/libsqlitejdbc.so; x86_64 and glibc 2.3; os == "linux" && arch == "x86_64" && glibc >= 203
            Linux/aarch64/libsqlitejdbc.so; aarch64 and glibc 2.17; os == "linux" && arch == "aarch64" && glibc >= 217
            Linux/armv7/libsqlitejdbc.so; arm and glibc 2.28; os == "linux" && arch == "arm" && glibc >= 228
            Linux/ppc64/libsqlitejdbc.so; ppc64le and glibc 2.34; os == "linux" && arch == "ppc64le" && glibc >= 234
            Linux-Musl/aarch64/libsqlitejdbc.so; aarch64; os == "linux" && arch == "aarch64"
            Linux-Musl/x86/libsqlitejdbc.so; x86; os == "linux" && (arch == "x86" || arch == "x86_64")
            FreeBSD/x86_64/libsqlitejdbc.so; FreeBSD on x86_64; os == "freebsd" && arch == "x86_64"
            Mac/aarch64/libsqlitejdbc.dylib; macOS on aarch64; os == "macos" && arch == "aarch64"
            Windows/x86_64/sqlitejdbc.dll; Windows on x86_64; os == "windows" && arch == "x86_64"
            """)
    void aProgramNeedsWhatItWasBuiltFor(String library, String builtFor, String expression) throws IOException {
        assertThat(requirement(sqlite(library)))
                .contains(new TaskNeeds.Requirement(expression, "./sim is built for " + builtFor));
    }

    @Test
    void aUniversalBinaryRunsOnEachOfItsProcessors() throws IOException {
        ByteBuffer header = ByteBuffer.allocate(4096)
                .putInt(0xCAFEBABE)
                .putInt(2)
                .putInt(8, 0x1000007)
                .putInt(28, 0x100000C);

        assertThat(requirement(header.array()).map(TaskNeeds.Requirement::because))
                .contains("./sim is built for macOS on x86_64 or aarch64");
    }

    @Test
    void scriptsDataAndJavaClassesRunAnywhere() throws IOException {
        assertThat(requirement(new byte[0])).isEmpty();
        assertThat(requirement("#!/bin/sh\necho hello\n".repeat(9).getBytes(UTF_8)))
                .isEmpty();
        assertThat(requirement("MZ,intensity\n101.5,2000\n".repeat(9).getBytes(UTF_8)))
                .isEmpty();
        assertThat(requirement(IOUtils.resourceToByteArray("/org/favorgrid/software/binary/BinaryPlatform.class")))
                .isEmpty();
        assertThat(BinaryPlatform.requirement(".", Path.of("."))).isEmpty();
    }

    @Test
    void anObjectFileIsData() throws IOException {
        byte[] object = sqlite("Linux/x86_64/libsqlitejdbc.so");
        object[16] = 1;

        assertThat(requirement(object)).isEmpty();
    }

    @Property(tries = 150, seed = "5")
    void damagedHeadersGiveARequirementOrNone(
            @ForAll @Size(min = 1, max = 12) List<@IntRange(min = 4, max = 400) Integer> places, @ForAll byte value)
            throws IOException {
        byte[] damaged = WHOLE.clone();
        places.forEach(place -> damaged[place] = value);

        assertThat(requirement(damaged).stream())
                .allMatch(found -> found.because().startsWith("./sim is built for "));
    }

    @Test
    void aProgramCutShortIsLeftToFailWhereItRuns() throws IOException {
        assertThat(requirement(Arrays.copyOf(WHOLE, 5000))).isEmpty();
    }

    private static byte[] sqlite(String library) {
        try {
            return IOUtils.resourceToByteArray("/org/sqlite/native/" + library);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<TaskNeeds.Requirement> requirement(byte[] bytes) throws IOException {
        Path file = Files.createTempFile("program", "");
        try {
            return BinaryPlatform.requirement("./sim", Files.write(file, bytes));
        } finally {
            Files.delete(file);
        }
    }
}
