package org.favorgrid.software;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.FileTrees;

/** A home, a job folder and a store in a temporary folder, from which a test packs software. */
final class UserMachine {
    final Path home;
    final Path job;
    final Map<String, String> environment = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));
    final List<Path> named = new ArrayList<>();
    final SoftwareStore store;
    final AtomicLong bytesPacked = new AtomicLong();
    boolean automatic = true;

    UserMachine(Path folder) throws IOException {
        home = Files.createDirectories(folder.toRealPath().resolve("home"));
        job = Files.createDirectories(home.resolve("job"));
        store = new SoftwareStore(home.resolve("state/shared"), home.resolve("state/held"));
        environment.put("HOME", home.toString());
    }

    /** Packs for a command of plain words. Those with a slash or a dot are paths, and scripts if they are files. */
    PackedSoftware pack(String command) throws IOException {
        bytesPacked.set(0);
        return SoftwarePacker.pack(request(command), () -> store, (what, done, total) -> bytesPacked.set(done));
    }

    SoftwareRequest request(String command) {
        Set<String> words = Set.copyOf(List.of(command.split(" ", -1)));
        Set<Path> paths = words.stream()
                .filter(word -> word.matches(".*[./].*"))
                .map(job::resolve)
                .collect(Collectors.toSet());
        Set<Path> scripts = paths.stream().filter(Files::isRegularFile).collect(Collectors.toSet());
        return new SoftwareRequest(
                job, home, home.resolve("state"), environment, named, automatic, words, paths, scripts, words);
    }

    void putFirstOnPath(Path folder) {
        environment.put("PATH", folder + ":" + environment.get("PATH"));
    }

    /** Returns what a worker would unpack: each file's text, or "-> target" for a link. */
    Map<Path, String> unpack(Software software) throws IOException {
        Map<Path, String> files = new TreeMap<>();
        for (Blob pack : software.packs()) {
            try (var tar =
                    new TarArchiveInputStream(new ZstdInputStream(Files.newInputStream(store.file(pack))), "UTF-8")) {
                for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                    Path path = Path.of("/" + entry.getName());
                    assertThat(path.startsWith(Software.LIBRARIES)
                                    || software.mounts().stream().anyMatch(path::startsWith))
                            .as("%s is mounted", path)
                            .isTrue();
                    files.put(
                            path,
                            entry.isSymbolicLink()
                                    ? "-> " + entry.getLinkName()
                                    : new String(tar.readNBytes(4096), ISO_8859_1));
                }
            }
        }
        return files;
    }

    static Map<Path, PackedSoftware.Reach> withheld(PackedSoftware packed) {
        return packed.items().stream()
                .filter(item -> item.reach() != PackedSoftware.Reach.ALL_LABS)
                .collect(Collectors.toMap(
                        PackedSoftware.Item::path, PackedSoftware.Item::reach, (a, b) -> a.compareTo(b) > 0 ? a : b));
    }

    static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    static Path script(Path file, String text) throws IOException {
        FileTrees.setMode(write(file, text), 0755);
        return file;
    }

    static Path link(Path link, Path target) throws IOException {
        Files.createDirectories(link.getParent());
        return Files.createSymbolicLink(link, target);
    }

    /** Edits a file as if a minute had passed. */
    static void editLater(Path file, String text) throws IOException {
        Files.setLastModifiedTime(write(file, text), FileTime.from(Instant.now().plusSeconds(60)));
    }

    String run(String... command) throws IOException, InterruptedException {
        var builder = new ProcessBuilder(command).directory(job.toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output.strip();
    }

    /** Writes a conda package's files and its record, as conda would. */
    static void condaInstall(Path environment, String name, Map<String, String> files) throws IOException {
        List<String> paths = new ArrayList<>();
        for (Map.Entry<String, String> file : files.entrySet()) {
            script(environment.resolve(file.getKey()), file.getValue());
            Blob blob = Blob.of(file.getValue().getBytes(UTF_8));
            paths.add("{\"_path\": \"%s\", \"sha256\": \"%s\", \"size_in_bytes\": %d}"
                    .formatted(file.getKey(), blob.digest(), blob.size()));
        }
        write(
                environment.resolve("conda-meta/" + name + "-1-0.json"),
                "{\"url\": \"https://token@example.org\", \"paths_data\": {\"paths\": [" + String.join(",", paths)
                        + "]}}");
        write(environment.resolve("conda-meta/history"), "# cmd: conda install " + name);
    }

    /** Writes a wheel of one module, which has a command of the same name. */
    Path wheel(String name) throws IOException {
        String info = name + "-1.dist-info/";
        Map<String, String> files = new TreeMap<>(Map.of(
                name + ".py",
                "def main(): pass\n",
                info + "METADATA",
                "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1\n",
                info + "WHEEL",
                "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                info + "entry_points.txt",
                "[console_scripts]\n" + name + " = " + name + ":main\n"));
        files.put(info + "RECORD", String.join(",,\n", files.keySet()) + ",,\n" + info + "RECORD,,\n");
        Path wheel = home.resolve(name + "-1-py3-none-any.whl");
        try (var zip = new ZipOutputStream(Files.newOutputStream(wheel))) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(UTF_8));
            }
        }
        return wheel;
    }
}
