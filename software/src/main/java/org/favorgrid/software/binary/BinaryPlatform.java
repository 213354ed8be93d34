package org.favorgrid.software.binary;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.TaskNeeds;

/** Tells from a compiled program's header which machines can run it. */
public final class BinaryPlatform {
    static final int ELF = 0x7F454C46;
    private static final int DOS = 0x4D5A;
    private static final int PE = 0x50450000;
    private static final int MACH_32 = 0xCEFAEDFE;
    private static final int MACH_64 = 0xCFFAEDFE;
    private static final int UNIVERSAL = 0xCAFEBABE;

    /** A Java class starts as a universal binary does, and has its version, 45 or more, in place of their count. */
    private static final int MAX_SLICES = 44;

    private static final Map<Integer, String> PE_MACHINES =
            Map.of(0x14C, "x86", 0x8664, "x86_64", 0x1C4, "arm", 0xAA64, "aarch64");
    private static final Map<Integer, String> MACH_MACHINES =
            Map.of(7, "x86", 0x1000007, "x86_64", 12, "arm", 0x100000C, "aarch64");
    private static final Map<String, String> SYSTEMS =
            Map.of("windows", "Windows", "macos", "macOS", "freebsd", "FreeBSD");

    /**
     * What a program was built for.
     *
     * @param arches any of them; none if it is for a processor that has no name here
     * @param glibc the oldest that will do, as major × 100 + minor, or zero
     */
    record Target(String os, List<String> arches, int glibc) {}

    private BinaryPlatform() {}

    /** Empty for scripts and data, and for a file too damaged to tell, which fails wherever it runs. */
    public static Optional<TaskNeeds.Requirement> requirement(String shownName, Path file) {
        // Opening a named pipe would wait for a writer.
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try (FileChannel channel = FileChannel.open(file)) {
            return target(channel).map(target -> requirement(Texts.brief(shownName, 200), target));
        } catch (EOFException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new FavorException("Cannot read " + Texts.printable(file.toString()) + ". Check its permissions.", e);
        }
    }

    static TaskNeeds.Requirement requirement(String name, Target target) {
        List<String> clauses = new ArrayList<>(List.of("os == \"" + target.os() + '"'));
        List<String> words = new ArrayList<>();
        if (!target.os().equals("linux")) {
            words.add(SYSTEMS.get(target.os()));
        }
        if (!target.arches().isEmpty()) {
            List<String> able = target.arches().stream()
                    .flatMap(arch -> arch.equals("x86") ? Stream.of(arch, "x86_64") : Stream.of(arch))
                    .distinct()
                    .map(arch -> "arch == \"" + arch + '"')
                    .toList();
            clauses.add(able.size() == 1 ? able.get(0) : "(" + String.join(" || ", able) + ")");
            words.add(String.join(" or ", target.arches()));
        }
        String because = name + " is built for " + String.join(" on ", words);
        if (target.glibc() > 0) {
            clauses.add("glibc >= " + target.glibc());
            because += " and glibc " + target.glibc() / 100 + "." + target.glibc() % 100;
        }
        return new TaskNeeds.Requirement(String.join(" && ", clauses), because);
    }

    private static Optional<Target> target(FileChannel file) throws IOException {
        ByteBuffer start = read(file, 0, 64);
        int magic = start.getInt(0);
        if (magic == ELF) {
            return ElfHeader.target(file, start);
        }
        if (magic == MACH_32 || magic == MACH_64) {
            return Optional.of(target("macos", MACH_MACHINES, IntStream.of(Integer.reverseBytes(start.getInt(4)))));
        }
        if (magic == UNIVERSAL && start.getInt(4) >= 1 && start.getInt(4) <= MAX_SLICES) {
            int count = start.getInt(4);
            ByteBuffer slices = read(file, 8, 20 * count);
            return Optional.of(
                    target("macos", MACH_MACHINES, IntStream.range(0, count).map(i -> slices.getInt(20 * i))));
        }
        if (magic >>> 16 == DOS) {
            ByteBuffer header = read(file, start.order(ByteOrder.LITTLE_ENDIAN).getInt(0x3C), 6);
            if (header.getInt(0) == PE) {
                return Optional.of(
                        target("windows", PE_MACHINES, IntStream.of(Character.reverseBytes(header.getChar(4)))));
            }
        }
        return Optional.empty();
    }

    private static Target target(String os, Map<Integer, String> names, IntStream machines) {
        return new Target(
                os,
                machines.filter(names::containsKey)
                        .mapToObj(names::get)
                        .distinct()
                        .toList(),
                0);
    }

    /** Big-endian. An EOFException says that the file has no such part. */
    static ByteBuffer read(FileChannel file, long at, int length) throws IOException {
        if (at < 0 || at > file.size() - length) {
            throw new EOFException();
        }
        ByteBuffer bytes = ByteBuffer.allocate(length);
        IOUtils.readFully(file.position(at), bytes);
        return bytes;
    }
}
