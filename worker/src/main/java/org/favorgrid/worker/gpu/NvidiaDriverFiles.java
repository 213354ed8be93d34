package org.favorgrid.worker.gpu;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/**
 * Finds the programs and libraries of NVIDIA's driver. A container may have them under /usr/local/nvidia, where neither PATH
 * nor the loader's cache need lead.
 */
record NvidiaDriverFiles(Path root, Map<String, String> environment) {
    /** The toolkit has stubs and newer copies of libcuda, so the driver's folder is known by this library instead. */
    private static final String MANAGEMENT_LIBRARY = "libnvidia-ml.so.1";

    private static final Pattern CACHED =
            Pattern.compile("\\s*" + Pattern.quote(MANAGEMENT_LIBRARY) + " \\(.*64.*\\) => (/.*)/[^/]*");
    private static final Pattern LIBRARY = Pattern.compile(
            "lib(cuda|cudadebugger|nvcuvid|nvoptix|nvidia-(?!container|gtk)[\\w-]+|\\w+_nvidia)\\.so[.0-9]*");
    private static final long ANSWER_MILLIS = 60_000;
    private static final int MAX_LINES = 1_000_000;

    GpuDriver driver() throws IOException {
        Optional<Path> folder = libraryFolder();
        List<Path> libraries = folder.isEmpty()
                ? List.of()
                : FileTrees.children(folder.get()).stream()
                        .filter(file -> LIBRARY.matcher(FileNames.of(file)).matches() && Files.isRegularFile(file))
                        .sorted()
                        .toList();
        return new GpuDriver(
                GpuDriver.Vendor.NVIDIA,
                libraries,
                program("nvidia-smi").stream().toList());
    }

    Optional<Path> program(String name) {
        if (ThisSystem.IS_WINDOWS) {
            return Optional.of(Win32.systemFolder().resolve(name + ".exe")).filter(Files::exists);
        }
        return Stream.concat(
                        folders("PATH"),
                        Stream.of("usr/local/nvidia/bin", "usr/bin", "usr/sbin", "sbin")
                                .map(root::resolve))
                .map(folder -> folder.resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Returns the lines that a program prints, when run with the driver's libraries within reach. */
    static List<String> run(Path program, List<Path> libraries, String... arguments) throws IOException {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                .toList());
        libraries.stream()
                .findFirst()
                .ifPresent(
                        library -> builder.environment().put("LD_LIBRARY_PATH", String.valueOf(library.getParent())));
        List<String> lines = new ArrayList<>();
        try {
            ExternalProgram.follow(builder, ANSWER_MILLIS, line -> lines.size() < MAX_LINES && lines.add(line));
        } catch (IOException e) {
            // nvidia-smi explains its failures on standard output.
            throw new IOException(
                    FileNames.of(program) + " " + e.getMessage()
                            + lines.stream()
                                    .findFirst()
                                    .map(said -> ": " + Texts.brief(said, 200))
                                    .orElse(""),
                    e);
        }
        return lines;
    }

    private Optional<Path> libraryFolder() throws IOException {
        Optional<Path> ldconfig = program("ldconfig");
        Stream<Path> cached = (ldconfig.isPresent() ? run(ldconfig.get(), List.of(), "-p") : List.<String>of())
                .stream().map(CACHED::matcher).filter(Matcher::matches).map(line -> Path.of(line.group(1)));
        return Stream.of(
                        folders("LD_LIBRARY_PATH"),
                        cached,
                        Stream.of("usr/local/nvidia/lib64", "usr/local/nvidia/lib")
                                .map(root::resolve))
                .flatMap(folders -> folders)
                .filter(folder -> !folder.endsWith("stubs") && Files.exists(folder.resolve(MANAGEMENT_LIBRARY)))
                .findFirst();
    }

    private Stream<Path> folders(String variable) {
        return Arrays.stream(environment.getOrDefault(variable, "").split(":", -1))
                .filter(folder -> folder.startsWith("/"))
                .map(Path::of);
    }
}
