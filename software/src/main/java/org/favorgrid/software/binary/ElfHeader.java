package org.favorgrid.software.binary;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the few fields of an ELF file that say where it runs and what it loads. It follows the program headers, as the loader does, so a program
 * without sections reads too. jelf has no reader for needed versions, and allocates what a damaged header tells it to.
 */
final class ElfHeader {
    /** Entries read from any one table. Real programs have dozens. */
    private static final int MAX_ENTRIES = 1024;

    private static final int MAX_STRING_BYTES = 8192;
    private static final int BLOCK_BYTES = 4096;

    private static final int EXECUTABLE = 2;
    private static final int SHARED = 3;
    private static final int FREEBSD = 9;
    private static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    private static final long DT_NEEDED = 1;
    private static final long DT_STRTAB = 5;
    private static final long DT_RPATH = 15;
    private static final long DT_RUNPATH = 29;
    private static final long DT_VERNEED = 0x6FFFFFFE;
    private static final int WEAK = 2;
    private static final Pattern GLIBC = Pattern.compile("GLIBC_([0-9])\\.([0-9]{1,2})[.\\x00]");

    private record Segment(int type, long offset, long address, long size) {}

    private final FileChannel file;
    private final ByteBuffer header;
    private final boolean wide;
    private final int wordSize;

    /** What was last read from the file. The next field is usually in it. */
    private ByteBuffer block = ByteBuffer.allocate(0);

    private long blockStart;

    private ElfHeader(FileChannel file, ByteBuffer start) {
        this.file = file;
        header = start.order(start.get(5) == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        wide = start.get(4) == 2;
        wordSize = wide ? 8 : 4;
    }

    /** Empty for object files and core dumps, which are data. */
    static Optional<BinaryPlatform.Target> target(FileChannel file, ByteBuffer start) throws IOException {
        var elf = new ElfHeader(file, start);
        int type = elf.header.getChar(16);
        if (type != EXECUTABLE && type != SHARED) {
            return Optional.empty();
        }
        List<Segment> segments = elf.segments();
        return Optional.of(new BinaryPlatform.Target(
                start.get(7) == FREEBSD ? "freebsd" : "linux",
                List.of(elf.arch()),
                elf.glibc(segments, elf.dynamic(segments))));
    }

    /** Empty for object files and core dumps too. */
    static Optional<ElfProgram> program(FileChannel file, ByteBuffer start) throws IOException {
        var elf = new ElfHeader(file, start);
        int type = elf.header.getChar(16);
        if (type != EXECUTABLE && type != SHARED) {
            return Optional.empty();
        }
        List<Segment> segments = elf.segments();
        Map<Long, List<Long>> dynamic = elf.dynamic(segments);
        List<String> folders = elf.strings(segments, dynamic, dynamic.containsKey(DT_RUNPATH) ? DT_RUNPATH : DT_RPATH);
        return Optional.of(new ElfProgram(
                elf.arch(),
                elf.glibc(segments, dynamic),
                elf.strings(segments, dynamic, DT_NEEDED),
                String.join(":", folders)));
    }

    private List<String> strings(List<Segment> segments, Map<Long, List<Long>> dynamic, long tag) throws IOException {
        List<String> strings = new ArrayList<>();
        List<Long> names = dynamic.get(DT_STRTAB);
        if (names != null) {
            for (long name : dynamic.getOrDefault(tag, List.of())) {
                long at = offset(segments, names.get(0)) + name;
                byte[] bytes = read(at, (int) Math.max(1, Math.min(MAX_STRING_BYTES, file.size() - at)))
                        .array();
                int length = 0;
                while (length < bytes.length && bytes[length] != 0) {
                    length++;
                }
                strings.add(new String(bytes, 0, length, UTF_8));
            }
        }
        return strings;
    }

    private String arch() {
        int machine = header.getChar(18);
        return switch (machine) {
            case 3 -> "x86";
            case 20 -> "ppc";
            case 21 -> header.order().equals(ByteOrder.LITTLE_ENDIAN) ? "ppc64le" : "ppc64";
            case 22 -> wide ? "s390x" : "s390";
            case 40 -> "arm";
            case 62 -> "x86_64";
            case 183 -> "aarch64";
            case 243 -> wide ? "riscv64" : "riscv32";
            case 258 -> "loongarch64";
            default -> "ELF machine " + machine;
        };
    }

    /** The newest version that it cannot do without. Zero for a static program, or one for another C library. */
    private int glibc(List<Segment> segments, Map<Long, List<Long>> dynamic) throws IOException {
        List<Long> names = dynamic.get(DT_STRTAB);
        List<Long> needs = dynamic.get(DT_VERNEED);
        if (names == null || needs == null) {
            return 0;
        }
        int newest = 0;
        for (long name : neededVersions(offset(segments, needs.get(0)))) {
            newest = Math.max(newest, version(offset(segments, names.get(0)) + name));
        }
        return newest;
    }

    private List<Segment> segments() throws IOException {
        long table = word(header, wide ? 32 : 28);
        int count = Math.min(MAX_ENTRIES, header.getChar(wide ? 56 : 44));
        int size = wide ? 56 : 32;
        List<Segment> segments = new ArrayList<>();
        for (long i = 0; i < count; i++) {
            ByteBuffer entry = read(table + i * size, size);
            segments.add(new Segment(
                    entry.getInt(0), word(entry, wordSize), word(entry, 2 * wordSize), word(entry, 4 * wordSize)));
        }
        return segments;
    }

    private Map<Long, List<Long>> dynamic(List<Segment> segments) throws IOException {
        Map<Long, List<Long>> values = new HashMap<>();
        Optional<Segment> table = segments.stream()
                .filter(segment -> segment.type() == PT_DYNAMIC)
                .findFirst();
        int size = 2 * wordSize;
        for (long i = 0;
                table.isPresent() && i < Math.min(MAX_ENTRIES, table.get().size() / size);
                i++) {
            ByteBuffer entry = read(table.get().offset() + i * size, size);
            if (word(entry, 0) == 0) {
                break;
            }
            values.computeIfAbsent(word(entry, 0), tag -> new ArrayList<>()).add(word(entry, wordSize));
        }
        return values;
    }

    /** Where their names are in the string table. Libraries form a chain, and so do each one's versions. */
    private List<Long> neededVersions(long first) throws IOException {
        List<Long> names = new ArrayList<>();
        int left = MAX_ENTRIES;
        for (long at = first; at >= 0 && left > 0; at = next(at)) {
            for (long in = at + read(at, 16).getInt(8); in >= 0 && left > 0; in = next(in)) {
                ByteBuffer version = read(in, 16);
                if ((version.getChar(4) & WEAK) == 0) {
                    names.add(Integer.toUnsignedLong(version.getInt(8)));
                }
                left--;
            }
            left--;
        }
        return names;
    }

    private long next(long entry) throws IOException {
        int step = read(entry + 12, 4).getInt(0);
        return step == 0 ? -1 : entry + step;
    }

    private int version(long at) throws IOException {
        String name = new String(read(at, 20).array(), US_ASCII);
        Matcher numbered = GLIBC.matcher(name);
        if (numbered.lookingAt()) {
            return 100 * Integer.parseInt(numbered.group(1)) + Integer.parseInt(numbered.group(2));
        }
        // Packed relocations came with 2.36, under a name without a number.
        return name.startsWith("GLIBC_ABI_DT_RELR") ? 236 : 0;
    }

    private static long offset(List<Segment> segments, long address) throws EOFException {
        return segments.stream()
                .filter(segment -> segment.type() == PT_LOAD
                        && address >= segment.address()
                        && address - segment.address() < segment.size())
                .map(segment -> segment.offset() + address - segment.address())
                .findFirst()
                .orElseThrow(EOFException::new);
    }

    private long word(ByteBuffer bytes, int at) {
        return wide ? bytes.getLong(at) : Integer.toUnsignedLong(bytes.getInt(at));
    }

    private ByteBuffer read(long at, int length) throws IOException {
        if (at < 0) {
            throw new EOFException();
        }
        if (at < blockStart || at - blockStart > block.capacity() - length) {
            block = BinaryPlatform.read(file, at, (int) Math.max(length, Math.min(BLOCK_BYTES, file.size() - at)));
            blockStart = at;
        }
        byte[] bytes = new byte[length];
        block.get((int) (at - blockStart), bytes);
        return ByteBuffer.wrap(bytes).order(header.order());
    }
}
