package org.favorgrid.worker.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.ExternalProgram;
import oshi.util.FileUtil;

/** Finds out this machine's hardware and system, and turns that into worker attributes. On Linux it loads no native code. */
public final class MachineFacts {
    /** HTCondor's spelling, where it is more than a capital first letter. */
    private static final Map<String, String> DISTRIBUTIONS =
            Map.of("rhel", "RedHat", "centos", "CentOS", "almalinux", "AlmaLinux", "opensuse-leap", "openSUSE");

    private MachineFacts() {}

    public static int cores() {
        return Runtime.getRuntime().availableProcessors();
    }

    /** Returns the machine's memory in bytes, or the container's limit. */
    public static long memory() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    /** Returns the kernel's host name, since asking a name server can take long. */
    public static String hostName() {
        return ThisSystem.IS_WINDOWS
                ? WindowsMachine.hostName()
                : FileUtil.getStringFromFile("/proc/sys/kernel/hostname").strip();
    }

    /** Tells this machine from another with a copy of its disk, unless the copy kept the host name and machine-id. */
    public static String stamp() {
        String marks = hostName() + "\n"
                + (ThisSystem.IS_WINDOWS
                        ? WindowsMachine.installationId()
                        : FileUtil.getStringFromFile("/etc/machine-id"));
        return Blob.of(marks.getBytes(UTF_8)).digest().substring(0, 16);
    }

    /** The attributes that stay as they are while a worker with this capacity runs. */
    public static List<WorkerAttribute> fixed(WorkerCapacity capacity, boolean dedicated, boolean sandbox) {
        String os = ThisSystem.IS_WINDOWS ? TaskShell.WINDOWS : System.getProperty("os.name");
        List<WorkerAttribute> facts = new ArrayList<>(List.of(
                WorkerAttribute.of("os", os.toLowerCase(Locale.ROOT)),
                WorkerAttribute.of("arch", System.getProperty("os.arch").replace("amd64", "x86_64")),
                WorkerAttribute.of("cores", cores()),
                WorkerAttribute.of("memory", capacity.memory() >> 20),
                WorkerAttribute.of("gpus", capacity.gpus()),
                WorkerAttribute.of("dedicated", dedicated),
                WorkerAttribute.of("sandbox", sandbox),
                WorkerAttribute.of(
                        "version",
                        Objects.requireNonNullElse(
                                MachineFacts.class.getPackage().getImplementationVersion(), "unpackaged")),
                WorkerAttribute.of("OpSys", os.toUpperCase(Locale.ROOT)),
                WorkerAttribute.of("Machine", hostName()),
                WorkerAttribute.of("Cpus", capacity.slots())));
        if (ThisSystem.IS_WINDOWS) {
            facts.addAll(windows(System.getProperty("os.version")));
            return facts;
        }
        glibc().ifPresent(version -> facts.add(WorkerAttribute.of("glibc", version)));
        facts.addAll(distribution(FileUtil.getKeyValueMapFromFile("/etc/os-release", "=")));
        return facts;
    }

    /**
     * The folders that tasks can read at their own paths, separated by colons. A worker without a sandbox shares the root, and so does
     * one whose list is too long for an attribute, so that it is not ruled out wrongly.
     */
    public static WorkerAttribute shares(boolean sandbox, List<Path> folders) {
        var listed = new Value.Text(folders.stream()
                .map(folder -> folder.toAbsolutePath().normalize().toString())
                .collect(Collectors.joining(":")));
        return WorkerAttribute.of(
                "shares",
                sandbox && listed.literal().length() <= WorkerAttribute.MAX_CHARS ? listed : new Value.Text("/"));
    }

    /** Returns the attributes that change: the free space in the tasks' folder, and the load. */
    public static List<WorkerAttribute> moving(Path folder) {
        return moving(folder, Long.MAX_VALUE);
    }

    /** The same, where tasks may use only so much of the disk. */
    public static List<WorkerAttribute> moving(Path folder, long maxDiskBytes) {
        double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
        var disk = WorkerAttribute.of("disk", Math.min(folder.toFile().getUsableSpace(), maxDiskBytes) >> 10);
        // Windows keeps no load average.
        return load < 0
                ? List.of(disk)
                : List.of(disk, WorkerAttribute.of("LoadAvg", new Value.Real(Math.round(load * 100) / 100.0)));
    }

    /** HTCondor writes version 6.1 as 601, and so Windows 10 and 11, which are both 10.0, as 1000. */
    static List<WorkerAttribute> windows(String version) {
        String[] parts = version.split("\\.", -1);
        long number = (100 * Long.parseLong(parts[0])) + Long.parseLong(parts[1]);
        return List.of(
                WorkerAttribute.of("OpSysAndVer", "WINDOWS" + number), WorkerAttribute.of("OpSysMajorVer", number));
    }

    static List<WorkerAttribute> distribution(Map<String, String> release) {
        String id = release.getOrDefault("ID", "").replace("\"", "");
        Matcher major = Pattern.compile("[0-9]{1,9}").matcher(release.getOrDefault("VERSION_ID", ""));
        if (id.isEmpty() || !major.find()) {
            return List.of();
        }
        String name = DISTRIBUTIONS.getOrDefault(id, Character.toUpperCase(id.charAt(0)) + id.substring(1));
        return List.of(
                WorkerAttribute.of("OpSysAndVer", name + major.group()),
                WorkerAttribute.of("OpSysMajorVer", Long.parseLong(major.group())));
    }

    /** Returns the version of glibc, such as 236 for 2.36, or no value with another C library. */
    private static OptionalLong glibc() {
        try {
            Matcher version = Pattern.compile("glibc ([0-9]+)\\.([0-9]+)")
                    .matcher(ExternalProgram.output(new ProcessBuilder("getconf", "GNU_LIBC_VERSION"), 10_000));
            return version.find()
                    ? OptionalLong.of(100 * Long.parseLong(version.group(1)) + Long.parseLong(version.group(2)))
                    : OptionalLong.empty();
        } catch (IOException e) {
            return OptionalLong.empty();
        }
    }
}
