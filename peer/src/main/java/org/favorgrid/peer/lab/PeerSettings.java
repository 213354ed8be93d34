package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Quantities;
import org.favorgrid.peer.reach.RelayOptions;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.TextFiles;
import org.favorgrid.store.TomlTable;

/** The settings in the lab's peer.toml, read and checked. */
public record PeerSettings(
        Address listen,
        List<Address> advertised,
        Optional<WebSettings> web,
        long cacheBytes,
        LendingSettings lending,
        List<LabRules.Pool> pools,
        List<Resource> resources,
        TimeRules times,
        SpoolSettings spool,
        RelayOptions relay) {
    /**
     * A counted resource.
     *
     * @param probe the command that gives its capacity, or nothing
     */
    public record Resource(String name, int capacity, String probe, long everyMillis) {}

    private static final int MAX_POOLS = 256;
    private static final long MIN_PERIOD_MILLIS = 1000;
    private static final String MAX_TASK_TIME = "max_task_time";
    private static final List<String> TOP = List.of(
            "listen",
            "advertise",
            "web",
            "web_url",
            "web_certificate",
            "web_key",
            "cache_gb",
            "usage_half_life",
            MAX_TASK_TIME,
            "lending",
            "spool",
            "relay",
            "resources",
            "pool");

    /** Returns the first of the advertised addresses. */
    public Address advertise() {
        return advertised.get(0);
    }

    /** Returns what the lab's own workers and users dial: the advertised addresses, and then those at which it listens. */
    public List<Address> memberAddresses() {
        return Stream.concat(
                        advertised.stream(),
                        (isWildcard(listen) ? MachineAddresses.at(listen.port()) : List.of(listen)).stream())
                .distinct()
                .limit(LabContact.MAX_ADDRESSES)
                .toList();
    }

    /** The address by which this machine reaches its own peer. */
    public Address local() {
        return local(listen);
    }

    public static Address local(Address listen) {
        return isWildcard(listen)
                ? new Address(listen.host().contains(":") ? "::1" : "127.0.0.1", listen.port())
                : listen;
    }

    public static boolean isWildcard(Address address) {
        return address.host().equals("0.0.0.0") || address.host().equals("::");
    }

    /** Those that a worker can be in. */
    public List<String> poolNames() {
        return poolNames(pools);
    }

    private static List<String> poolNames(List<LabRules.Pool> pools) {
        return Stream.concat(
                        pools.stream().map(LabRules.Pool::name),
                        Stream.of(pools.isEmpty() ? LabRules.DEFAULT : LabRules.HOMELESS))
                .toList();
    }

    static void writeNew(Path file, Address listen, List<Address> advertised, Optional<Address> web)
            throws IOException {
        try (InputStream template = requireNonNull(PeerSettings.class.getResourceAsStream("peer.toml"))) {
            Files.writeString(
                    file,
                    new String(template.readAllBytes(), UTF_8)
                            .formatted(listen, spell(advertised), WebSettings.spell(web)));
        }
    }

    /** Sets the three addresses, and keeps every other line. */
    public static void readdress(Path file, Address listen, List<Address> advertised, Optional<Address> web)
            throws IOException {
        String text = TextFiles.read(file, 1);
        for (var setting : List.of(
                Map.entry("web", '"' + WebSettings.spell(web) + '"'),
                Map.entry("advertise", spell(advertised)),
                Map.entry("listen", spell(List.of(listen))))) {
            String line = setting.getKey() + " = " + setting.getValue();
            Matcher old = Pattern.compile("(?m)^[ \t]*[\"']?" + setting.getKey()
                            + "[\"']?[ \t]*=[ \t]*(?:[\"']|\\[(?:\"[^\"]*+\"|'[^']*+'|#.*+|[\\s,])*+]).*")
                    .matcher(text);
            text = old.find() ? old.replaceFirst(Matcher.quoteReplacement(line)) : line + "\n" + text;
        }
        Files.writeString(file, text);
    }

    /** Writes one address as TOML text, and several as a list. */
    private static String spell(List<Address> addresses) {
        String texts = addresses.stream().map(address -> "\"" + address + "\"").collect(Collectors.joining(", "));
        return addresses.size() == 1 ? texts : "[" + texts + "]";
    }

    public static PeerSettings read(Path file) throws IOException {
        TomlTable top = TomlTable.read(file, 1);
        TomlTable lending = top.table("lending");
        misplaced(top, LendingSettings.KEYS, "below");
        misplaced(
                lending, TOP.stream().filter(key -> !key.equals(MAX_TASK_TIME)).toList(), "above");
        top.allowing(TOP);
        lending.allowing(Stream.concat(LendingSettings.KEYS.stream(), Stream.of(MAX_TASK_TIME))
                .toList());
        Address listen = top.parsed("listen", Address::parse)
                .orElseThrow(() -> top.problem("listen", "is missing. Add a line such as listen = \"0.0.0.0:7400\""));
        List<Address> advertised = top.node("advertise").isMissingNode()
                ? List.of(listen)
                : top.blaming(
                        "advertise",
                        () -> top.texts("advertise").stream()
                                .map(text -> Address.parse(text.strip()))
                                .distinct()
                                .toList());
        if (advertised.isEmpty() || advertised.size() > LabContact.MAX_ADDRESSES) {
            throw top.problem("advertise", "must have from 1 to " + LabContact.MAX_ADDRESSES + " addresses");
        }
        if (advertised.stream().anyMatch(PeerSettings::isWildcard)) {
            throw top.problem(
                    "advertise", "must be an address that others can dial, such as \"peer.example.org:7400\"");
        }
        List<LabRules.Pool> pools = pools(top);
        return new PeerSettings(
                listen,
                advertised,
                WebSettings.read(top, file, listen, advertised.get(0)),
                top.number("cache_gb").map(gigabytes -> (long) gigabytes << 30).orElse(BlobCache.DEFAULT_CAPACITY),
                LendingSettings.read(lending, poolNames(pools)),
                pools,
                resources(top.table("resources")),
                times(top, lending),
                SpoolSettings.read(top.table("spool")),
                RelayOptions.read(top.table("relay")));
    }

    private static void misplaced(TomlTable table, List<String> others, String where) {
        table.keys().stream().filter(others::contains).findFirst().ifPresent(key -> {
            throw table.problem(key, "belongs " + where + " the line [lending]");
        });
    }

    private static List<LabRules.Pool> pools(TomlTable top) {
        Map<String, LabRules.Pool> pools = new LinkedHashMap<>();
        for (TomlTable table : top.tables("pool")) {
            table.allowing(List.of("name", "rule", "lend", MAX_TASK_TIME));
            String name = table.text("name").orElse("");
            if (!MemberNames.isValid(name)
                    || name.equals(LabRules.HOMELESS)
                    || pools.containsKey(name)
                    || pools.size() == MAX_POOLS) {
                throw table.problem(
                        "name",
                        "must be " + MemberNames.RULE
                                + ", and not `homeless` or another pool's. A lab can have 256 pools");
            }
            pools.put(
                    name,
                    new LabRules.Pool(
                            name,
                            table.parsed("rule", Expression::parse).orElse(Expression.parse("false")),
                            table.flag("lend").orElse(true)));
        }
        return List.copyOf(pools.values());
    }

    private static TimeRules times(TomlTable top, TomlTable lending) {
        Map<String, Long> byPool = new HashMap<>();
        for (TomlTable pool : top.tables("pool")) {
            maxTaskTime(pool).ifPresent(millis -> byPool.put(pool.text("name").orElseThrow(), millis));
        }
        return new TimeRules(
                top.parsed("usage_half_life", text -> text.equals("off") ? 0 : Quantities.millis(text))
                        .orElse(TimeRules.USUAL.halfLifeMillis()),
                maxTaskTime(top).orElse(Long.MAX_VALUE),
                byPool,
                maxTaskTime(lending).orElse(Long.MAX_VALUE));
    }

    private static Optional<Long> maxTaskTime(TomlTable table) {
        return table.parsed(MAX_TASK_TIME, text -> text.equals("off") ? Long.MAX_VALUE : Quantities.millis(text));
    }

    private static List<Resource> resources(TomlTable table) {
        Map<String, Resource> resources = new LinkedHashMap<>();
        for (String key : table.keys()) {
            String name = key.toLowerCase(Locale.ROOT);
            if (!MemberNames.isValid(name) || resources.containsKey(name) || resources.size() == Limits.RESOURCES) {
                throw table.problem(
                        key,
                        "must be " + MemberNames.RULE
                                + ", and differ from the others by more than case. A lab can have 256 resources");
            }
            resources.put(
                    name,
                    table.node(key).isObject()
                            ? probed(name, table.table(key))
                            : new Resource(name, table.number(key).orElseThrow(), "", 0));
        }
        return List.copyOf(resources.values());
    }

    private static Resource probed(String name, TomlTable table) {
        table.allowing(List.of("probe", "every"));
        String probe = table.text("probe")
                .filter(text -> !text.isBlank())
                .orElseThrow(() -> table.problem("probe", "is missing. Give a command that prints the capacity"));
        return new Resource(
                name,
                0,
                probe,
                Math.max(
                        MIN_PERIOD_MILLIS,
                        table.parsed("every", Quantities::millis).orElse(60_000L)));
    }
}
