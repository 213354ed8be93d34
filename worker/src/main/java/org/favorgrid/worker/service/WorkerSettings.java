package org.favorgrid.worker.service;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Quantities;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.identity.Invitation;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.TomlTable;
import org.favorgrid.worker.detect.DetectorSelection;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.owner.AllowedHours;
import org.favorgrid.worker.owner.OwnerThresholds;
import org.favorgrid.worker.probe.AttributeProbe;
import org.favorgrid.worker.probe.BuiltInProbes;
import org.favorgrid.worker.slot.ResourceCaps;
import org.jspecify.annotations.Nullable;

/**
 * A worker's settings, taken from its options, then its worker.toml, then the defaults. All are checked when they are
 * read.
 */
public final class WorkerSettings {
    private static final Path SYSTEM_FILE = Path.of("/etc/favor/worker.toml");
    private static final int MAX_PROCESSES = 4_000_000;
    private static final List<String> KEYS = List.of(
            "invitation",
            "dedicated",
            "hours",
            "slots",
            "memory",
            "gpus",
            "max_disk",
            "max_processes",
            "owner",
            "shares",
            "allow_network",
            "work_dir",
            "storage",
            "no_sandbox",
            "builtin_probes",
            "attributes",
            "idle",
            "probe");

    public final Optional<Path> file;
    public final Optional<Invitation> invitation;

    /**
     * Whether the invitation, if any, comes from worker.toml, so that nobody is there to try again or to choose a name.
     */
    public final boolean unattended;

    public final boolean dedicated;
    public final boolean noSandbox;
    public final boolean allowNetwork;
    public final int slots;
    final long memory;
    public final Optional<Integer> gpus;
    final int maxProcesses;
    final Optional<Long> maxDisk;
    final Optional<Long> storage;
    public final Optional<Path> workFolder;
    public final List<Path> shares = new ArrayList<>();
    public final List<WorkerAttribute> attributes = new ArrayList<>();
    public final OwnerThresholds figures;
    public final DetectorSelection detectors;
    public final List<String> builtInProbes;
    public final List<AttributeProbe> probes;

    private final TomlTable toml;

    private WorkerSettings(WorkerOverrides options, Optional<Path> file) throws IOException {
        this.file = file;
        toml = file.isPresent() ? TomlTable.read(file.get(), 1).allowing(KEYS) : TomlTable.empty();
        Path base = requireNonNull(file.orElse(SYSTEM_FILE).getParent());
        unattended = options.join() == null;
        invitation = options.join() == null
                ? toml.parsed("invitation", WorkerSettings::invitation)
                : Optional.of(options.join());
        dedicated = toml.flag("dedicated").orElse(false) || options.dedicated();
        noSandbox = toml.flag("no_sandbox").orElse(false) || options.noSandbox();
        allowNetwork = toml.flag("allow_network").orElse(false) || options.allowNetwork();
        slots = either(options.slots(), "slots", whole(1, Limits.SLOTS_PER_WORKER))
                .orElse(Math.min(Limits.SLOTS_PER_WORKER, MachineFacts.cores()));
        memory = either(options.memory(), "memory", Quantities::memory)
                .orElseGet(() -> dedicated ? MachineFacts.memory() : MachineFacts.memory() / 4 * 3);
        gpus = either(options.gpus(), "gpus", whole(0, ResourceRequest.MAX_GPUS));
        maxProcesses = either(options.maxProcesses(), "max_processes", whole(1, MAX_PROCESSES))
                .orElse(Math.max(2048, Math.min(16_384, 256 * slots)));
        maxDisk = either(options.maxDisk(), "max_disk", Quantities::bytes);
        storage = either(options.storage(), "storage", Quantities::bytes);
        Optional<Path> filesFolder = toml.parsed("work_dir", text -> path(base, text));
        workFolder = Optional.ofNullable(options.workFolder()).or(() -> filesFolder);
        for (String share : toml.texts("shares")) {
            shares.add(toml.blaming("shares", () -> path(base, share)));
        }
        shares.addAll(options.shares());
        if (ThisSystem.IS_WINDOWS && !shares.isEmpty()) {
            throw new FavorException(
                    "a Windows worker has no shares, since its tasks can read all that its account can. Remove --share, or shares in worker.toml.");
        }
        TomlTable own = toml.table("attributes");
        // A line added at the end of the file lands in its last section, and "hours" there would protect nobody.
        own.keys().stream()
                .filter(key -> KEYS.contains(key) && !key.equals("owner"))
                .findFirst()
                .ifPresent(key -> {
                    throw own.problem(key, "is a setting, not an attribute. Move it above the first section");
                });
        attributes.addAll(OwnerAttributes.of(own, options.attributes()));
        either(options.owner(), "owner", name -> WorkerAttribute.of("owner", name))
                .ifPresent(attributes::add);
        figures = WorkerTomlSections.thresholds(toml.table("idle"));
        detectors =
                WorkerTomlSections.detectors(toml.table("idle"), either(options.hours(), "hours", AllowedHours::parse));
        builtInProbes = WorkerTomlSections.chosen(toml, "builtin_probes", BuiltInProbes.OPTIONAL)
                .orElse(BuiltInProbes.OPTIONAL);
        probes = WorkerTomlSections.probes(toml, base);
    }

    public static WorkerSettings read(WorkerOverrides options, Path home) throws IOException {
        Path named = options.config();
        if (named != null && !Files.isRegularFile(named)) {
            throw new FavorException("--config names " + named + ", which is not a file. Check the path.");
        }
        return new WorkerSettings(
                options,
                Optional.ofNullable(named)
                        // One that cannot be looked at may hold the owner's hours, so it is not passed over.
                        .or(() -> Stream.of(home.resolve("worker.toml"), SYSTEM_FILE)
                                // On Windows any user could make the second.
                                .limit(ThisSystem.IS_WINDOWS ? 1 : 2)
                                .filter(usual -> !Files.notExists(usual))
                                .findFirst())
                        .map(Path::toAbsolutePath));
    }

    /** What tasks may take, on a disk with so much free. */
    public ResourceCaps caps(long freeBytes) {
        return new ResourceCaps(
                maxDisk.orElse(Math.max(1, dedicated ? freeBytes / 10 * 9 : freeBytes / 2)), maxProcesses, memory);
    }

    /** The file's value is checked even if the option overrides it. */
    private <T> Optional<T> either(@Nullable String option, String key, Function<String, T> reader) {
        Optional<T> fromFile = toml.parsed(key, reader);
        try {
            return option == null ? fromFile : Optional.of(reader.apply(option.strip()));
        } catch (IllegalArgumentException e) {
            throw new FavorException(
                    "--" + key.replace('_', '-') + ": " + Texts.sentence(String.valueOf(e.getMessage())), e);
        }
    }

    private static Function<String, Integer> whole(int least, int most) {
        return text -> {
            int number = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
            Require.that(number >= least && number <= most, "it must be from " + least + " to " + most + ".");
            return number;
        };
    }

    private static Path path(Path base, String text) {
        Require.that(!text.isEmpty() && !text.startsWith("~"), "'" + text + "' is not a path. Write it in full.");
        return base.resolve(text).normalize();
    }

    private static Invitation invitation(String text) {
        try {
            return Invitation.parse(text, Role.WORKER);
        } catch (FavorException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
