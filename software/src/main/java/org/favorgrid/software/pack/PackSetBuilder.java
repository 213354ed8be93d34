package org.favorgrid.software.pack;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.files.ParallelWork;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.find.Selection;
import org.favorgrid.software.sharing.SharedLibraries;
import org.favorgrid.software.sharing.SharingRule;
import org.favorgrid.software.sharing.SortedFile;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;

/** Packs a selection's files, and reuses each earlier pack whose files have not changed. */
final class PackSetBuilder {
    /** Of all of a job's software, before compression. */
    static final long MAX_BYTES = 64L << 30;

    private static final String WHAT = "Packing software";
    private static final int DIGEST_BYTES = 32;

    /** A pack with the hash of each of its files. */
    private record Written(Blob blob, List<Long> hashes) {}

    private final Selection selection;
    private final SoftwareStore store;
    private final ByteProgress progress;
    private boolean settled;
    private long done;
    private long total;

    PackSetBuilder(Selection selection, SoftwareStore store, ByteProgress progress) {
        this.selection = selection;
        this.store = store;
        this.progress = progress;
    }

    /** Whether any change to the files since they were read must show in their stamps. */
    boolean wasSettled() {
        return settled;
    }

    PackSet build() throws IOException {
        settled = isSettled(selection.files().values().stream());
        List<SortedFile> files = SharingRule.sort(selection);
        var libraries = new SharedLibraries(selection, files);
        settled &= isSettled(libraries.files().stream().map(SortedFile::file));
        files.addAll(libraries.files());
        List<SortedFile> shared = files.stream().filter(SortedFile::shared).toList();
        List<SortedFile> own = files.stream().filter(file -> !file.shared()).toList();
        List<PackSet.Part> parts = parts(files);
        List<String> allMounts = mounts(files);
        List<List<SortedFile>> plan = PackPlanner.plan(shared);
        int sharedCount = plan.size();
        plan.addAll(PackPlanner.plan(own));
        checkLimits(parts, allMounts.size(), plan.size());
        List<Written> written = write(plan);
        List<Blob> packs = written.stream().map(Written::blob).toList();
        return new PackSet(
                packs.subList(0, sharedCount),
                packs.subList(sharedCount, packs.size()),
                mounts(shared),
                allMounts,
                parts,
                libraries.platform(),
                contents(plan, written),
                libraries.libraryPath(),
                own.stream()
                        .map(file -> file.file().name())
                        .filter(name -> name.contains("/etc/conda/"))
                        .sorted()
                        .toList(),
                libraries.consulted());
    }

    private void checkLimits(List<PackSet.Part> parts, int mounts, int packs) {
        long bytes = parts.stream().mapToLong(PackSet.Part::bytes).sum();
        if (bytes > MAX_BYTES || packs > Software.MAX_PACKS) {
            SoftwareLabel largest = Collections.max(parts, Comparator.comparingLong(PackSet.Part::bytes))
                    .label();
            throw new FavorException("The job's software is " + Texts.bytes(bytes) + " in " + Texts.count(packs, "pack")
                    + ", and the limits are 64 GiB and 50,000 packs. Its largest part is " + largest.kind() + " "
                    + selection.folders().shown(largest.path()) + ". Give data with -i, or use --software none.");
        }
        if (mounts > Software.MAX_MOUNTS) {
            throw new FavorException("The job's software is in " + mounts + " places, and the limit is "
                    + Software.MAX_MOUNTS + ". Name a folder that holds many of them with --software.");
        }
    }

    private List<Written> write(List<List<SortedFile>> plan) throws IOException {
        Map<Integer, Written> written = new TreeMap<>();
        List<Integer> missing = new ArrayList<>();
        long[] sizes = new long[plan.size()];
        for (int i = 0; i < plan.size(); i++) {
            Optional<Written> known = recall(plan.get(i));
            if (known.isPresent()) {
                written.put(i, known.get());
            } else {
                missing.add(i);
                sizes[i] = plan.get(i).stream()
                        .mapToLong(file -> file.file().size())
                        .sum();
                total += sizes[i];
            }
        }
        // The largest go first, so that no core is left with one at the end.
        missing.sort(Comparator.comparingLong(i -> -sizes[i]));
        List<Written> fresh = ParallelWork.map(missing, i -> writeOne(plan.get(i)));
        for (int i = 0; i < missing.size(); i++) {
            written.put(missing.get(i), fresh.get(i));
        }
        return List.copyOf(written.values());
    }

    private Written writeOne(List<SortedFile> files) throws IOException {
        boolean lasting = isSettled(files.stream().map(SortedFile::file));
        List<Long> hashes = new ArrayList<>();
        Blob blob = store.add(out -> hashes.addAll(PackWriter.write(files, out, this::count)));
        if (lasting) {
            ByteBuffer note = ByteBuffer.allocate(noteBytes(files))
                    .put(HexFormat.of().parseHex(blob.digest()))
                    .putLong(blob.size());
            hashes.forEach(note::putLong);
            store.remember(key(files), note.array());
        }
        return new Written(blob, hashes);
    }

    private synchronized void count(long bytes) {
        if (bytes > 0) {
            done += bytes;
            progress.report(WHAT, done, total);
        }
    }

    private Optional<Written> recall(List<SortedFile> files) throws IOException {
        Optional<byte[]> note = store.recall(key(files));
        if (note.isEmpty() || note.get().length != noteBytes(files)) {
            return Optional.empty();
        }
        ByteBuffer in = ByteBuffer.wrap(note.get(), DIGEST_BYTES, note.get().length - DIGEST_BYTES);
        long size = in.getLong();
        if (size <= 0 || size > MAX_BYTES) {
            return Optional.empty();
        }
        Blob blob = Blob.of(Arrays.copyOf(note.get(), DIGEST_BYTES), size);
        List<Long> hashes = new ArrayList<>();
        while (in.hasRemaining()) {
            hashes.add(in.getLong());
        }
        return store.hold(blob) ? Optional.of(new Written(blob, hashes)) : Optional.empty();
    }

    private static int noteBytes(List<SortedFile> files) {
        return DIGEST_BYTES + Long.BYTES * (1 + files.size());
    }

    private static String key(List<SortedFile> files) {
        long stamps = 0;
        for (SortedFile file : files) {
            stamps = SoftwareFile.mix(stamps, file.file().stamp());
        }
        return "pack " + PackSetCache.VERSION + " " + files.get(0).file().name() + " " + stamps;
    }

    private static boolean isSettled(Stream<SoftwareFile> files) {
        return files.filter(SoftwareFile::isRegular)
                .map(SoftwareFile::state)
                .max(Comparator.comparingLong(FileState::changed))
                .map(DigestCache::isSettled)
                .orElse(true);
    }

    private static Set<Long> contents(List<List<SortedFile>> plan, List<Written> written) {
        Map<String, Long> groups = new HashMap<>();
        for (int pack = 0; pack < plan.size(); pack++) {
            for (int i = 0; i < plan.get(pack).size(); i++) {
                SortedFile file = plan.get(pack).get(i);
                // An empty folder ceases to be listed when a package is installed into it.
                if (!file.file().isBytecode()
                        && !file.file().isGenerated()
                        && file.file().state().type() != FileState.Type.FOLDER) {
                    groups.merge(file.group(), written.get(pack).hashes().get(i), Long::sum);
                }
            }
        }
        return Set.copyOf(groups.values());
    }

    private static List<PackSet.Part> parts(List<SortedFile> files) {
        Map<SoftwareLabel, List<SortedFile>> byLabel = new HashMap<>();
        for (SortedFile file : files) {
            file.label()
                    .ifPresent(label -> byLabel.computeIfAbsent(label, any -> new ArrayList<>())
                            .add(file));
        }
        List<PackSet.Part> parts = new ArrayList<>();
        byLabel.forEach((label, all) -> all.stream()
                .collect(Collectors.groupingBy(SortedFile::shared))
                .forEach((shared, some) -> parts.add(new PackSet.Part(
                        label,
                        shared,
                        some.size(),
                        some.stream().mapToLong(file -> file.file().size()).sum(),
                        shared
                                ? List.of()
                                : some.stream()
                                        .flatMap(file -> file.words().stream())
                                        .distinct()
                                        .sorted()
                                        .toList()))));
        parts.sort(Comparator.comparing((PackSet.Part part) -> !part.shared())
                .thenComparingLong(part -> -part.bytes())
                .thenComparing(part -> part.label().toString()));
        return parts;
    }

    /** Returns the outermost of the files' roots. */
    private static List<String> mounts(List<SortedFile> files) {
        Set<Path> roots = files.stream().map(file -> file.file().root().path()).collect(Collectors.toSet());
        return roots.stream()
                .filter(root -> !root.toString().equals(Software.LIBRARIES))
                .filter(root -> Stream.iterate(root.getParent(), Objects::nonNull, Path::getParent)
                        .noneMatch(roots::contains))
                .map(Path::toString)
                .sorted()
                .toList();
    }
}
