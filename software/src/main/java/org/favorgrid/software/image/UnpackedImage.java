package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Turns a folder that is the root of one of Apptainer's images into an image of one layer. Links are never followed. */
final class UnpackedImage {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** What Apptainer does before it starts a program. Those scripts may print, and it adds the usual folders that they leave out of PATH. */
    private static final String PRINT_VARIABLES = """
            __env=$(command -v env) __usual=$PATH
            for __script in /.singularity.d/env/*.sh; do
              if [ -f "$__script" ]; then . "$__script" >&2; fi
            done
            IFS=:
            for __folder in $__usual; do
              case :$PATH: in *:$__folder:*) ;; *) PATH=$PATH:$__folder ;; esac
            done
            exec "$__env" -0
            """;

    /** Apptainer's own interpreter understands bash, so scripts may say {@code source}. */
    private static final String PREFER_BASH =
            "if [ -n \"$(command -v bash)\" ]; then exec bash -c \"$0\"; fi; eval \"$0\"";

    private static final Set<String> SHELLS_OWN = Set.of("PWD", "OLDPWD", "SHLVL", "_", "PS1");

    private record Entry(Path path, FileState state) {}

    private UnpackedImage() {}

    /** Differs once any of its files has changed. */
    static String stamp(Path root) throws IOException {
        MessageDigest digest = Blob.newDigest();
        for (Entry entry : list(root, new ArrayList<>())) {
            digest.update((entry.path() + "\0" + entry.state().stamp() + "\0").getBytes(UTF_8));
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    static ImageContents read(
            Path root, String architecture, Map<String, String> environment, SoftwareStore store, ByteProgress progress)
            throws IOException {
        List<Entry> entries = list(root, new ArrayList<>());
        long total = entries.stream().mapToLong(entry -> entry.state().size()).sum();
        ImageContents.checkSize(total);
        List<String> variables = variables(root, environment);
        Blob layer = store.add(out -> write(root, entries, out, total, progress));
        return new ImageContents(
                ImageDocuments.SHA256 + layer.digest(), List.of(layer), variables, architecture, false);
    }

    static void checkFileCount(int files) {
        Require.that(
                files <= Software.MAX_FILES, "it holds more than the limit of 1,000,000 files. Build it with fewer");
    }

    private static List<Entry> list(Path folder, List<Entry> entries) throws IOException {
        for (Path path : FileTrees.children(folder).stream().sorted().toList()) {
            FileState state = FileState.of(path);
            if (state.exists() && state.type() != FileState.Type.SPECIAL) {
                entries.add(new Entry(path, state));
                checkFileCount(entries.size());
            }
            if (state.type() == FileState.Type.FOLDER) {
                list(path, entries);
            }
        }
        return entries;
    }

    private static void write(Path root, List<Entry> entries, OutputStream out, long total, ByteProgress progress)
            throws IOException {
        Map<Object, String> linked = new HashMap<>();
        long done = 0;
        try (var tar = new TarArchiveOutputStream(new ZstdOutputStream(out), "UTF-8")) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
            for (Entry entry : entries) {
                TarArchiveEntry header = header(root.relativize(entry.path()).toString(), entry, linked);
                header.setMode(entry.state().mode());
                header.setModTime(TimeUnit.NANOSECONDS.toSeconds(entry.state().modified()) * 1000);
                tar.putArchiveEntry(header);
                if (header.getSize() > 0) {
                    Files.copy(entry.path(), tar);
                }
                tar.closeArchiveEntry();
                done += entry.state().size();
                progress.report("Reading the image", done, total);
            }
        }
    }

    /** The map gives the first name of each file that has several. */
    private static TarArchiveEntry header(String name, Entry entry, Map<Object, String> linked) throws IOException {
        if (entry.state().type() == FileState.Type.FOLDER) {
            return new TarArchiveEntry(name + "/");
        }
        if (entry.state().type() == FileState.Type.LINK) {
            var link = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            link.setLinkName(Files.readSymbolicLink(entry.path()).toString());
            return link;
        }
        String first = entry.state().links() > 1
                ? linked.putIfAbsent(Files.getAttribute(entry.path(), "fileKey"), name)
                : null;
        var file = new TarArchiveEntry(name, first == null ? TarConstants.LF_NORMAL : TarConstants.LF_LINK);
        if (first == null) {
            file.setSize(entry.state().size());
        } else {
            file.setLinkName(first);
        }
        return file;
    }

    /**
     * Such an image sets its variables with scripts, which often activate a conda environment, so no reader of plain assignments
     * would do. They run in a sandbox that has nothing but the image.
     */
    private static List<String> variables(Path root, Map<String, String> environment) throws IOException {
        String remedy = ". Name the image that it was built from, as in docker://python:3.12";
        Path bubblewrap = Programs.find("bwrap", environment)
                .orElseThrow(() -> new IllegalArgumentException(
                        "its variables are set by scripts, which need bubblewrap to run safely. Install bubblewrap"));
        var sandbox = new ProcessBuilder(
                bubblewrap.toString(),
                "--unshare-all",
                "--die-with-parent",
                "--cap-drop",
                "ALL",
                "--ro-bind",
                root.toString(),
                "/");
        // The root is read-only, so these can be mounted only where the image has a folder for them.
        Map.of("/dev", "--dev", "/tmp", "--tmpfs").forEach((folder, option) -> {
            if (Files.isDirectory(Path.of(root + folder), NOFOLLOW_LINKS)) {
                sandbox.command().addAll(List.of(option, folder));
            }
        });
        sandbox.command().addAll(List.of("--chdir", "/", "/bin/sh", "-c", PREFER_BASH, PRINT_VARIABLES));
        sandbox.environment().clear();
        sandbox.environment().put("PATH", ImageContents.DEFAULT_PATH);
        try {
            return Arrays.stream(
                            ExternalProgram.output(sandbox, PATIENCE.toMillis()).split("\0"))
                    .filter(pair ->
                            pair.indexOf('=') > 0 && !SHELLS_OWN.contains(StringUtils.substringBefore(pair, '=')))
                    .sorted()
                    .toList();
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "its scripts in /.singularity.d/env cannot run on this machine: their sandbox " + e.getMessage()
                            + remedy,
                    e);
        }
    }
}
