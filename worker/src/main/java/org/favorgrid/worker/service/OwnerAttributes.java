package org.favorgrid.worker.service;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.TomlTable;

/** Reads the attributes that a machine's owner gives, in worker.toml and with --attribute. */
final class OwnerAttributes {
    private static final int MAX_COUNT = 64;

    /** Matches the values that are not plain text. A number with a leading zero, such as room 007, stays text. */
    private static final Pattern LITERAL =
            Pattern.compile("(?is)true|false|-?(0|[1-9][0-9]{0,17})(\\.[0-9]+)?|\".*|\\{.*");

    /** The attributes that an owner sets by other means, or that come from the peer, each with what sets it. */
    private static final Map<String, String> SET_ELSEWHERE = Map.of(
            "memory",
            "--memory",
            "gpus",
            "--gpus",
            "cpus",
            "--slots",
            "sandbox",
            "--no-sandbox",
            "dedicated",
            "--dedicated",
            "shares",
            "--share",
            "name",
            "the peer",
            "lab",
            "the peer",
            "pool",
            "the peer");

    private OwnerAttributes() {}

    /** Returns them all. Those from options come last, so they override the file's. */
    static List<WorkerAttribute> of(TomlTable table, List<String> options) {
        if (table.keys().size() + options.size() > MAX_COUNT) {
            throw new FavorException(
                    "an owner may give at most " + MAX_COUNT + " attributes. Put several values in a list.");
        }
        List<WorkerAttribute> attributes = new ArrayList<>();
        for (String key : table.keys()) {
            attributes.add(table.blaming(key, () -> checked(key, value(table.node(key)))));
        }
        for (String option : options) {
            try {
                String[] parts = option.split("=", 2);
                Require.that(parts.length == 2, "write NAME=VALUE, like room=b12");
                attributes.add(checked(parts[0].strip(), value(parts[1].strip())));
            } catch (IllegalArgumentException e) {
                throw new FavorException(
                        "--attribute " + Texts.brief(option, 80) + ": "
                                + Texts.sentence(String.valueOf(e.getMessage())),
                        e);
            }
        }
        return attributes;
    }

    private static WorkerAttribute checked(String name, Value value) {
        String setter = SET_ELSEWHERE.get(name.toLowerCase(Locale.ROOT));
        Require.that(setter == null, "that attribute is set by " + setter);
        Require.that(
                !name.equalsIgnoreCase("os") || TaskShell.BASH.runsOn(value) != ThisSystem.IS_WINDOWS,
                "the peer picks a shell by that attribute, so it is windows on Windows and nowhere else");
        return WorkerAttribute.of(name, value);
    }

    private static Value value(String text) {
        if (!LITERAL.matcher(text).matches()) {
            return new Value.Text(text);
        }
        Expression expression = Expression.parse(text);
        Require.that(expression.attributes().isEmpty(), "put each text of a list in double quotes");
        return expression.evaluate(Attributes.NONE, 0);
    }

    private static Value value(JsonNode node) {
        Require.that(!node.isObject(), "it must be a number, true, false, text or a list, and a name has no dots");
        if (node.isArray()) {
            return new Value.Items(
                    node.valueStream().map(OwnerAttributes::value).toList());
        }
        if (node.isNumber()) {
            return node.isIntegralNumber() && node.canConvertToLong()
                    ? new Value.Int(node.asLong())
                    : new Value.Real(node.asDouble());
        }
        return node.isBoolean() ? Value.of(node.asBoolean()) : new Value.Text(node.asText());
    }
}
