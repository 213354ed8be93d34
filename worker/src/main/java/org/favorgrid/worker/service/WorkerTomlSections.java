package org.favorgrid.worker.service;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.base.Quantities;
import org.favorgrid.base.Require;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.TomlTable;
import org.favorgrid.worker.detect.DetectorSelection;
import org.favorgrid.worker.owner.AllowedHours;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.OwnerThresholds;
import org.favorgrid.worker.probe.AttributeProbe;
import org.favorgrid.worker.probe.BuiltInProbes;

/** Reads worker.toml's [idle] and [[probe]] sections. */
final class WorkerTomlSections {
    private static final int MAX_PROBES = 32;
    private static final long PROBE_TIMEOUT_MILLIS = 30_000;
    private static final List<String> IDLE_KEYS = List.of(
            "start_after",
            "resume_after",
            "evict_after",
            "idle_load",
            "busy_load",
            "busy_for",
            "free_memory",
            "detectors",
            "displays");
    private static final List<String> PROBE_KEYS = List.of("name", "command", "mode", "period", "timeout", "prefix");

    private WorkerTomlSections() {}

    static OwnerThresholds thresholds(TomlTable idle) {
        idle.allowing(IDLE_KEYS);
        OwnerThresholds usual = OwnerThresholds.DEFAULT;
        double idleLoad = idle.parsed("idle_load", WorkerTomlSections::cores).orElse(usual.idleLoad());
        double busyLoad = idle.parsed("busy_load", WorkerTomlSections::cores)
                .orElse(idleLoad + (usual.busyLoad() - usual.idleLoad()));
        if (busyLoad <= idleLoad) {
            throw idle.problem("busy_load", "must be more than idle_load, which is " + idleLoad);
        }
        return new OwnerThresholds(
                idle.parsed("start_after", WorkerTomlSections::secondOrMore).orElse(usual.startAfter()),
                idle.parsed("resume_after", WorkerTomlSections::secondOrMore).orElse(usual.resumeAfter()),
                idle.parsed("evict_after", Quantities::millis).orElse(usual.evictAfter()),
                idleLoad,
                busyLoad,
                idle.parsed("busy_for", Quantities::millis).orElse(usual.busyFor()),
                idle.parsed("free_memory", Quantities::memory).orElse(usual.freeMemory()));
    }

    static DetectorSelection detectors(TomlTable idle, Optional<AllowedHours> hours) {
        List<String> words =
                DetectorSelection.kinds().stream().map(DetectorKind::word).toList();
        List<Integer> displays = new ArrayList<>();
        for (String display : idle.texts("displays")) {
            if (!display.strip().matches(":[0-9]{1,5}")) {
                throw idle.problem("displays", "has '" + display + "'. Write a display of this machine like \":0\"");
            }
            displays.add(Integer.valueOf(display.strip().substring(1)));
        }
        return new DetectorSelection(
                chosen(idle, "detectors", words)
                        .map(named -> named.stream()
                                .map(word -> DetectorKind.valueOf(word.toUpperCase(Locale.ROOT)))
                                .collect(Collectors.toSet())),
                displays,
                hours);
    }

    /** A list of known words, in lower case. Empty if the key is not there. */
    static Optional<List<String>> chosen(TomlTable table, String key, List<String> known) {
        List<String> words = table.texts(key).stream()
                .map(word -> word.strip().toLowerCase(Locale.ROOT))
                .toList();
        for (String word : words) {
            if (!known.contains(word)) {
                throw table.problem(key, "has `" + word + "`" + Spelling.hintOrList(word, known));
            }
        }
        return table.node(key).isMissingNode() ? Optional.empty() : Optional.of(words);
    }

    /** Their commands run in the file's folder. */
    static List<AttributeProbe> probes(TomlTable file, Path folder) {
        List<TomlTable> sections = file.tables("probe");
        if (sections.size() > MAX_PROBES) {
            throw file.problem("probe", "has more sections than the limit of " + MAX_PROBES);
        }
        Set<String> names = new HashSet<>(BuiltInProbes.OPTIONAL);
        names.add("machine");
        List<AttributeProbe> probes = new ArrayList<>();
        for (TomlTable section : sections) {
            section.allowing(PROBE_KEYS);
            String name = section.text("name").orElse("probe" + (probes.size() + 1));
            if (!MemberNames.isValid(name) || !names.add(name)) {
                throw section.problem("name", "must differ from every other probe's, and be " + MemberNames.RULE);
            }
            String command = section.text("command")
                    .filter(text -> !text.isBlank())
                    .orElseThrow(
                            () -> section.problem("probe", "needs a command, such as command = \"./licences.sh\""));
            String prefix = section.text("prefix").orElse("");
            section.blaming("prefix", () -> WorkerAttribute.of(prefix + "a", true));
            probes.add(AttributeProbe.program(
                    name,
                    section.parsed("mode", WorkerTomlSections::mode).orElse(AttributeProbe.Mode.PERIODIC),
                    section.parsed("period", WorkerTomlSections::secondOrMore).orElse(AttributeProbe.HOUR_MILLIS),
                    shell(command).directory(folder.toFile()),
                    prefix,
                    section.parsed("timeout", Quantities::millis).orElse(PROBE_TIMEOUT_MILLIS)));
        }
        return probes;
    }

    private static ProcessBuilder shell(String command) {
        return ThisSystem.IS_WINDOWS
                ? new ProcessBuilder(
                        Win32.systemFolder().resolve("cmd.exe").toString(), "/d", "/s", "/c", '"' + command + '"')
                : new ProcessBuilder("bash", "-c", command);
    }

    private static AttributeProbe.Mode mode(String text) {
        return Arrays.stream(AttributeProbe.Mode.values())
                .filter(mode -> mode.name().replace("_", "").equalsIgnoreCase(text.replaceAll("[_-]", "")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("write Periodic, WaitForExit, OneShot or OnDemand"));
    }

    private static long secondOrMore(String text) {
        long millis = Quantities.millis(text);
        Require.that(millis >= 1000, "it must be at least 1s");
        return millis;
    }

    private static double cores(String text) {
        Require.that(text.matches("[0-9]{1,6}(\\.[0-9]+)?"), "write a number of cores, like 0.3");
        return Double.parseDouble(text);
    }
}
