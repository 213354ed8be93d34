package org.favorgrid.worker.probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.PrivateFiles;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.protocol.ProbeOutput;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.TextFiles;
import org.favorgrid.worker.detect.LogindDetector;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.speed.SpeedRating;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import oshi.util.FileUtil;
import oshi.util.driver.linux.proc.UpTime;

/** The probes that every worker has. */
public final class BuiltInProbes {
    /** Those that an owner may switch off. */
    public static final List<String> OPTIONAL = List.of("logged_in", "engines", "key", "speed");

    private static final Logger LOG = LoggerFactory.getLogger(BuiltInProbes.class);
    private static final long MINUTE_MILLIS = 60_000;
    private static final long ENGINES_MILLIS = 120_000;

    /** A certificate renews itself with half a year left, so one with less than this has failed to for long. */
    private static final long FEW_DAYS = 30;

    /** A core can be slow throughout one reading, and is never too fast. */
    private static final int READINGS = 3;

    private BuiltInProbes() {}

    /** Reads the attributes that change. It runs once a minute, so that the peer hears of them no more often. */
    public static AttributeProbe machine(Path work, long maxDiskBytes, LongSupplier idleMillis) {
        return periodic("machine", MINUTE_MILLIS, (known, found) -> {
            List<WorkerAttribute> moving = new ArrayList<>(MachineFacts.moving(work, maxDiskBytes));
            moving.add(WorkerAttribute.of(
                    "KeyboardIdle",
                    Math.min(
                            idleMillis.getAsLong() / 1000,
                            ThisSystem.IS_WINDOWS
                                    ? WindowsMachine.uptimeMillis() / 1000
                                    : (long) UpTime.getSystemUptimeSeconds())));
            found.accept(moving);
        });
    }

    public static AttributeProbe loggedIn() {
        return periodic(
                "logged_in",
                MINUTE_MILLIS,
                (known, found) -> found.accept(List.of(WorkerAttribute.of(
                        "logged_in",
                        ThisSystem.IS_WINDOWS
                                ? !WindowsMachine.signedIn().isEmpty()
                                : LogindDetector.isAnyoneLoggedIn()))));
    }

    /** Finds the engines that tasks can run in the sandbox, which may be fewer than are installed. */
    public static AttributeProbe engines(Sandbox sandbox) throws IOException {
        try (InputStream script = requireNonNull(BuiltInProbes.class.getResourceAsStream("engines.bash"))) {
            ProcessBuilder program = sandbox.probe(List.of("bash", "-c", new String(script.readAllBytes(), UTF_8)));
            return AttributeProbe.program(
                    "engines", AttributeProbe.Mode.PERIODIC, AttributeProbe.HOUR_MILLIS, program, "", ENGINES_MILLIS);
        }
    }

    public static AttributeProbe key(Path file, Supplier<Instant> validUntil) {
        return periodic("key", AttributeProbe.HOUR_MILLIS, (known, found) -> {
            long days = Duration.between(Instant.now(), validUntil.get()).toDays();
            boolean secret = PrivateFiles.isPrivate(file);
            if (!secret) {
                LOG.warn("others have access to the worker's key; run {}", PrivateFiles.remedy(file));
            }
            if (days < FEW_DAYS) {
                LOG.warn("the worker's certificate has {} left, and has not been renewed", Texts.count(days, "day"));
            }
            found.accept(List.of(
                    WorkerAttribute.of("key_days_left", days),
                    WorkerAttribute.of("key_private", secret),
                    WorkerAttribute.of("key_healthy", secret && days >= FEW_DAYS)));
        });
    }

    /** The best of the first few readings is kept in the file, until the machine, its processor or Java is another. */
    public static AttributeProbe speed(Path file, Rater rater) {
        return periodic("speed", AttributeProbe.HOUR_MILLIS, (known, found) -> {
            String processor = FileUtil.readLines("/proc/cpuinfo", 40).stream()
                    .filter(line -> line.startsWith("model name") || line.startsWith("CPU part"))
                    .findFirst()
                    .orElse(System.getenv().getOrDefault("PROCESSOR_IDENTIFIER", ""));
            String heading = "# %s %s Java %s\n".formatted(MachineFacts.stamp(), processor, Runtime.version());
            String kept = Files.exists(file) ? TextFiles.read(file, 1) : "";
            Matcher best = Pattern.compile(Pattern.quote(heading)
                            + "# ([0-9]) readings\nmips = ([0-9]{1,15})\nkflops = ([0-9]{1,15})\n")
                    .matcher(kept);
            ToLongFunction<Integer> saved = group -> best.matches() ? Long.parseLong(best.group(group)) : 0;
            if (saved.applyAsLong(1) < READINGS) {
                SpeedRating speed = rater.measure();
                kept = heading + "# " + (saved.applyAsLong(1) + 1) + " readings\nmips = "
                        + Math.max(saved.applyAsLong(2), speed.mips()) + "\nkflops = "
                        + Math.max(saved.applyAsLong(3), speed.kflops()) + "\n";
                Files.writeString(file, kept);
            }
            found.accept(ProbeOutput.parse(kept));
        });
    }

    /** {@link SpeedRating#measure}, or a stand-in. */
    public interface Rater {
        SpeedRating measure() throws IOException;
    }

    private static AttributeProbe periodic(String name, long periodMillis, AttributeProbe.Body body) {
        return new AttributeProbe(name, AttributeProbe.Mode.PERIODIC, periodMillis, body);
    }
}
