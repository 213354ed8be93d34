package org.favorgrid.software.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOFunction;
import org.favorgrid.software.files.LinkChain;
import org.favorgrid.software.files.ParallelWork;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareFile;

/** Knows which of a job's files came from a package, from the records among those files. */
final class PackageRecords {
    private static final String R_RECORD = "/Meta/package.rds";

    /** R and renv finish a package's compiled code, help and description after its indexes. */
    private static final long R_LATE_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Map<String, List<ListedFile>> listed = new HashMap<>();
    private final Map<String, SoftwareFile> newestOfRPackage = new HashMap<>();
    private final Map<String, Path> editableProjects = new HashMap<>();

    PackageRecords(Map<String, SoftwareFile> files) throws IOException {
        add(files, PackageRecords::isCondaRecord, PackageLists::conda);
        // Conda's record covers the wheels that it installed.
        add(
                files,
                file -> file.name().endsWith(".dist-info/RECORD") && !listed.containsKey(file.name()),
                PackageLists::wheel);
        add(files, file -> file.name().endsWith(".egg-info/installed-files.txt"), PackageLists::egg);
        for (SoftwareFile file : files.values()) {
            int meta = file.name().lastIndexOf("/Meta/");
            String folder = meta < 0 ? "" : file.name().substring(0, meta);
            if (meta > 0 && files.containsKey(folder + R_RECORD) && files.containsKey(folder + "/DESCRIPTION")) {
                newestOfRPackage.merge(
                        folder, file, (a, b) -> a.state().modified() > b.state().modified() ? a : b);
            } else if (file.name().endsWith(".dist-info/direct_url.json")) {
                noteIfEditable(file);
            }
        }
    }

    static boolean isCondaRecord(SoftwareFile file) {
        return file.name().endsWith(".json") && file.name().contains("/conda-meta/");
    }

    /** Returns what the records say of the file. Packages may overwrite each other's files, so there can be several. */
    List<ListedFile> of(SoftwareFile file) {
        List<ListedFile> known = listed.get(file.name());
        if (known != null) {
            return known;
        }
        // R keeps no list, so a package's files are those of its folder.
        Optional<String> folder = rPackageOf(file.name());
        if (folder.isEmpty()) {
            return List.of();
        }
        SoftwareFile newest = requireNonNull(newestOfRPackage.get(folder.get()));
        boolean late = file.name().substring(folder.get().length()).matches("/(DESCRIPTION|(libs|help|html)/.*)");
        return List.of(
                new ListedFile(file.name(), newest, newest.state().modified() + (late ? R_LATE_NANOS : 0), -1, ""));
    }

    /** Returns the folder of the R package that holds the file. */
    Optional<String> rPackageOf(String name) {
        for (int slash = name.indexOf('/', 1);
                slash > 0 && !newestOfRPackage.isEmpty();
                slash = name.indexOf('/', slash + 1)) {
            if (newestOfRPackage.containsKey(name.substring(0, slash))) {
                return Optional.of(name.substring(0, slash));
            }
        }
        return Optional.empty();
    }

    /** Returns the project whose editable install wrote the record. */
    Optional<Path> editableProject(ListedFile file) {
        return Optional.ofNullable(editableProjects.get(file.list().name()));
    }

    private void add(
            Map<String, SoftwareFile> files,
            Predicate<SoftwareFile> isList,
            IOFunction<SoftwareFile, List<ListedFile>> reader)
            throws IOException {
        List<SoftwareFile> lists = files.values().stream()
                .filter(file -> file.isRegular() && isList.test(file))
                .sorted(Comparator.comparing(SoftwareFile::name))
                .toList();
        for (List<ListedFile> some : ParallelWork.map(lists, reader)) {
            for (ListedFile file : some) {
                listed.computeIfAbsent(file.name(), any -> new ArrayList<>(1)).add(file);
            }
        }
    }

    private void noteIfEditable(SoftwareFile origin) throws IOException {
        String text = SmallFiles.text(origin.source());
        Matcher url = Pattern.compile("\"url\"\\s*:\\s*\"file://(/(?:[^\"%\\x00]|%(?!00)\\p{XDigit}{2})*+)\"")
                .matcher(text);
        if (Pattern.compile("\"editable\"\\s*:\\s*true").matcher(text).find()) {
            Path info = SmallFiles.parent(Path.of(origin.name()));
            editableProjects.put(
                    info + "/RECORD",
                    url.find()
                            ? LinkChain.real(
                                    Path.of(URLDecoder.decode(url.group(1).replace("+", "%2B"), UTF_8)))
                            : info);
        }
    }
}
