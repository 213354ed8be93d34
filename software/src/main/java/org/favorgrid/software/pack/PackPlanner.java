package org.favorgrid.software.pack;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.base.Hashes;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.sharing.SortedFile;

/**
 * Cuts files into packs. Each cut depends only on the file or package before it, so adding or changing one leaves the packs
 * of the others as they were.
 */
final class PackPlanner {
    /** The mean size of a large package's packs, before compression. */
    static final long PACK_BYTES = 4 << 20;

    /** Smaller packages share packs of about this size. */
    static final long SMALL_BYTES = 128 << 10;

    private static final long HEADER_BYTES = 512;

    private PackPlanner() {}

    static List<List<SortedFile>> plan(Collection<SortedFile> files) {
        Map<String, List<SortedFile>> groups = new HashMap<>();
        for (SortedFile file : files) {
            // Bytecode comes and goes as programs run, so it is kept from the files that stay.
            String key = (file.file().isBytecode() ? "bytecode " : "files ") + file.group();
            groups.computeIfAbsent(key, any -> new ArrayList<>()).add(file);
        }
        List<List<SortedFile>> packs = new ArrayList<>();
        List<SortedFile> small = new ArrayList<>();
        boolean bytecode = true;
        for (Map.Entry<String, List<SortedFile>> group : new TreeMap<>(groups).entrySet()) {
            List<SortedFile> members = group.getValue();
            members.sort(Comparator.comparing(member -> member.file().name()));
            if (bytecode && !members.get(0).file().isBytecode()) {
                bytecode = false;
                close(small, packs);
            }
            long bytes = bytes(members);
            if (bytes >= SMALL_BYTES) {
                cut(members, packs);
            } else {
                small.addAll(members);
                if (endsPack(group.getKey(), bytes, SMALL_BYTES)) {
                    close(small, packs);
                }
            }
        }
        close(small, packs);
        return packs;
    }

    static long bytes(List<SortedFile> files) {
        long bytes = 0;
        for (SortedFile file : files) {
            bytes += file.file().size() + HEADER_BYTES;
        }
        return bytes;
    }

    private static void cut(List<SortedFile> group, List<List<SortedFile>> packs) {
        List<SortedFile> open = new ArrayList<>();
        for (SortedFile member : group) {
            SoftwareFile file = member.file();
            if (file.size() >= PACK_BYTES) {
                packs.add(List.of(member));
                continue;
            }
            open.add(member);
            if (endsPack(file.name(), file.size() + HEADER_BYTES, PACK_BYTES)) {
                close(open, packs);
            }
        }
        close(open, packs);
    }

    /** True for a share of all names that is the share of the mean size that these bytes are. */
    private static boolean endsPack(String name, long bytes, long mean) {
        return Math.floorMod(Hashes.of(name), mean) < bytes;
    }

    private static void close(List<SortedFile> open, List<List<SortedFile>> packs) {
        if (!open.isEmpty()) {
            packs.add(List.copyOf(open));
            open.clear();
        }
    }
}
