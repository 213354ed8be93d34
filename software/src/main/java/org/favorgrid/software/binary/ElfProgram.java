package org.favorgrid.software.binary;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.TaskNeeds;

/**
 * An ELF program or shared library.
 *
 * @param glibc the oldest that will do, as major × 100 + minor, or zero
 * @param needed the shared libraries that it loads
 * @param runPath the folders where it looks for them first, with colons between them
 */
public record ElfProgram(String arch, int glibc, List<String> needed, String runPath) {
    private static final String THIS_ARCH = switch (System.getProperty("os.arch")) {
        case "amd64" -> "x86_64";
        case "i386" -> "x86";
        default -> System.getProperty("os.arch");
    };

    /** Empty for any other file, for a damaged one, and for one that is built for another processor than this machine's. */
    public static Optional<ElfProgram> read(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer start = BinaryPlatform.read(channel, 0, 64);
            return start.getInt(0) == BinaryPlatform.ELF
                    ? ElfHeader.program(channel, start).filter(program -> program.arch.equals(THIS_ARCH))
                    : Optional.empty();
        } catch (EOFException e) {
            return Optional.empty();
        }
    }

    /** Returns what it needs of a worker, with a reason that starts with the name. */
    public TaskNeeds.Requirement requirement(String name) {
        return BinaryPlatform.requirement(
                Texts.brief(name, 200), new BinaryPlatform.Target("linux", List.of(arch), glibc));
    }
}
