package org.favorgrid.protocol.expr;

import static org.favorgrid.protocol.expr.Value.Missing.ERROR;
import static org.favorgrid.protocol.expr.Value.Missing.UNDEFINED;

import com.google.re2j.PatternSyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;

/** Implements the functions that evaluate all their arguments. {@link ExpressionEvaluator} has the rest. */
final class ExpressionFunctions {
    private record Arity(int least, int most) {}

    private static final Arity ONE = new Arity(1, 1);
    private static final Map<String, Arity> KNOWN = Map.ofEntries(
            Map.entry("ifthenelse", new Arity(3, 3)),
            Map.entry("isundefined", ONE),
            Map.entry("iserror", ONE),
            Map.entry("isinteger", ONE),
            Map.entry("isstring", ONE),
            Map.entry("member", new Arity(2, 2)),
            Map.entry("stringlistmember", new Arity(2, 3)),
            Map.entry("stringlistimember", new Arity(2, 3)),
            Map.entry("regexp", new Arity(2, 3)),
            Map.entry("strcat", new Arity(0, Integer.MAX_VALUE)),
            Map.entry("substr", new Arity(2, 3)),
            Map.entry("tolower", ONE),
            Map.entry("toupper", ONE),
            Map.entry("size", ONE),
            Map.entry("int", ONE),
            Map.entry("real", ONE),
            Map.entry("string", ONE),
            Map.entry("floor", ONE),
            Map.entry("ceiling", ONE),
            Map.entry("round", ONE),
            Map.entry("min", ONE),
            Map.entry("max", ONE),
            Map.entry("time", new Arity(0, 0)));

    private static final Pattern NUMBER =
            Pattern.compile("\\s*+([-+]?(?:[0-9]++\\.?+[0-9]*+|\\.[0-9]++)(?:[eE][-+]?[0-9]++)?)");
    private static final Pattern REPEAT = Pattern.compile("\\{(?:[0-9]*+,)?([0-9]{1,9}+),?}");

    /** RE2/J recurses on a pattern's length. */
    private static final int MAX_PATTERN_CHARS = 2000;

    /** RE2/J never finishes folding the case of U+1C80 to U+1C88, which a pattern can reach only in these ways. */
    private static final Pattern PAST_SAFE_FOLDING = Pattern.compile("[^\\x00-\\u1C7F]|\\\\x\\{");

    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[msU]*+i");

    private ExpressionFunctions() {}

    static boolean searchesAList(String name) {
        return name.startsWith("stringlist");
    }

    static Optional<String> complaint(String name, int arguments) {
        Arity arity = KNOWN.get(name);
        if (arity == null) {
            return Optional.of("is no function" + Spelling.hint(name, KNOWN.keySet()));
        }
        return arguments >= arity.least() && arguments <= arity.most()
                ? Optional.empty()
                : Optional.of("takes " + (arity.least() == arity.most() ? "" : arity.least() + " or ")
                        + Texts.count(arity.most(), "argument"));
    }

    /** An upper bound on the steps of a pattern's automaton for each character: counted repeats multiply it. */
    static double patternCost(String pattern) {
        return REPEAT.matcher(pattern)
                .results()
                .mapToDouble(repeat -> Math.max(1, Long.parseLong(repeat.group(1))))
                .reduce(pattern.length() + 1, (product, factor) -> product * factor);
    }

    static Value call(String name, List<Value> arguments) {
        if (name.startsWith("is")) {
            Value only = arguments.get(0);
            return Value.of(
                    switch (name) {
                        case "isundefined" -> only == UNDEFINED;
                        case "iserror" -> only == ERROR;
                        case "isinteger" -> only instanceof Value.Int;
                        default -> only instanceof Value.Text;
                    });
        }
        if (arguments.contains(ERROR) || arguments.contains(UNDEFINED)) {
            boolean rounds = List.of("floor", "ceiling", "round").contains(name);
            return arguments.contains(ERROR) || rounds
                    ? ERROR
                    : searchesAList(name)
                                    && arguments.get(0).equals(UNDEFINED)
                                            != arguments.get(1).equals(UNDEFINED)
                            ? Value.of(false)
                            : UNDEFINED;
        }
        if (name.equals("strcat") || name.equals("string")) {
            return new Value.Text(arguments.stream().map(Value::plain).collect(Collectors.joining()));
        }
        Value first = arguments.get(0);
        return switch (name) {
            case "member" ->
                arguments.get(1) instanceof Value.Items list && !(first instanceof Value.Items)
                        ? Value.of(list.values().stream()
                                .anyMatch(item -> ExpressionOperators.binary("==", first, item)
                                        .isTrue()))
                        : ERROR;
            case "stringlistmember", "stringlistimember", "regexp" ->
                arguments.stream().allMatch(Value.Text.class::isInstance)
                        ? search(name, arguments.stream().map(Value::plain).toList())
                        : ERROR;
            case "substr" -> substring(arguments);
            case "tolower" -> new Value.Text(first.plain().toLowerCase(Locale.ROOT));
            case "toupper" -> new Value.Text(first.plain().toUpperCase(Locale.ROOT));
            case "size" ->
                first instanceof Value.Items list
                        ? new Value.Int(list.values().size())
                        : first instanceof Value.Text text
                                ? new Value.Int(text.value().length())
                                : ERROR;
            case "min", "max" ->
                first instanceof Value.Items list ? extreme(name.equals("min") ? "<" : ">", list.values()) : ERROR;
            default -> convert(name, first);
        };
    }

    private static Value search(String name, List<String> texts) {
        if (searchesAList(name)) {
            return Value.of(Arrays.stream(StringUtils.split(texts.get(1), texts.size() == 3 ? texts.get(2) : ", "))
                    .anyMatch(item -> name.equals("stringlistmember")
                            ? item.strip().equals(texts.get(0))
                            : item.strip().equalsIgnoreCase(texts.get(0))));
        }
        try {
            // RE2 takes linear time, whatever another lab's pattern is.
            int flags =
                    texts.size() == 3 && texts.get(2).toLowerCase(Locale.ROOT).contains("i")
                            ? com.google.re2j.Pattern.CASE_INSENSITIVE
                            : 0;
            String pattern = texts.get(0);
            boolean folds = flags != 0 || IGNORES_CASE.matcher(pattern).find();
            if (pattern.length() > MAX_PATTERN_CHARS
                    || (folds && PAST_SAFE_FOLDING.matcher(pattern).find())) {
                return ERROR;
            }
            return Value.of(com.google.re2j.Pattern.compile(pattern, flags)
                    .matcher(texts.get(1))
                    .find());
        } catch (PatternSyntaxException e) {
            return ERROR;
        }
    }

    private static Value substring(List<Value> arguments) {
        if (!(arguments.get(0) instanceof Value.Text text)
                || !(arguments.get(1) instanceof Value.Int offset)
                || !((arguments.size() == 3 ? arguments.get(2) : new Value.Int(Integer.MAX_VALUE))
                        instanceof Value.Int length)) {
            return ERROR;
        }
        long size = text.value().length();
        long from = Math.max(0, Math.min(size, offset.value() < 0 ? size + offset.value() : offset.value()));
        long until = length.value() < 0 ? size + length.value() : from + Math.min(size - from, length.value());
        return new Value.Text(text.value().substring((int) from, (int) Math.max(from, until)));
    }

    private static Value extreme(String better, List<Value> values) {
        List<Value> known =
                values.stream().filter(value -> !value.equals(UNDEFINED)).toList();
        if (known.stream().anyMatch(value -> value.number().isEmpty())) {
            return ERROR;
        }
        Value best = known.stream()
                .reduce((a, b) -> ExpressionOperators.binary(better, b, a).isTrue() ? b : a)
                .orElse(UNDEFINED);
        return known.stream().anyMatch(Value.Real.class::isInstance) ? convert("real", best) : best;
    }

    private static Value convert(String name, Value value) {
        if (value instanceof Value.Int && !name.equals("real")) {
            return value;
        }
        Matcher leading = NUMBER.matcher(value.plain());
        OptionalDouble number = value instanceof Value.Text && leading.lookingAt()
                ? OptionalDouble.of(Double.parseDouble(leading.group(1)))
                : value.number();
        if (number.isEmpty()) {
            return ERROR;
        }
        double real = number.getAsDouble();
        return switch (name) {
            case "real" -> ExpressionOperators.real(real);
            case "floor" -> new Value.Int((long) Math.floor(real));
            case "ceiling" -> new Value.Int((long) Math.ceil(real));
            case "round" -> new Value.Int((long) Math.rint(real));
            default -> new Value.Int((long) real);
        };
    }
}
