package org.favorgrid.web.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;

/** The path and query parameters of a request for a page. It also makes links to that page with a parameter changed. */
public record PageQuery(String path, Map<String, String> values) {
    private static final List<String> KNOWN =
            List.of("q", "state", "pool", "lab", "user", "owner", "period", "since", "until", "by", "sort", "page");
    private static final int MAX_CHARS = 100;

    /** The spaces between terms. A bare number belongs to the word before it, as in "Host 64". */
    private static final Pattern BETWEEN_TERMS = Pattern.compile(" (?![0-9]+( |$))");

    public static PageQuery of(Context request) {
        Map<String, String> values = new TreeMap<>();
        for (String name : KNOWN) {
            Optional.ofNullable(request.queryParam(name))
                    .ifPresent(value -> values.put(name, Texts.brief(value.strip(), MAX_CHARS)));
        }
        return new PageQuery(request.path().replaceFirst("(?<=.)/$", ""), values);
    }

    /** Empty if it was not given. */
    public String get(String name) {
        return values.getOrDefault(name, "");
    }

    /** Whether a filter lets the value through. */
    public boolean admits(String name, String value) {
        return get(name).isEmpty() || get(name).equals(value);
    }

    /** Whether each term of the search is in one of the texts. A term's number must be whole: "Host 6" is not in "Host 64". */
    Predicate<List<String>> search() {
        List<Pattern> terms = BETWEEN_TERMS
                .splitAsStream(get("q").replaceAll("\\s+", " "))
                .filter(term -> !term.isEmpty())
                .map(term -> Pattern.compile(
                        Pattern.quote(term) + (term.contains(" ") ? "(?![0-9])" : ""),
                        Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE))
                .toList();
        return texts -> terms.stream()
                .allMatch(term ->
                        texts.stream().anyMatch(text -> term.matcher(text).find()));
    }

    /** Sorts the rows if {@code sort} names one of the orders. A minus before the name reverses it. */
    <T> List<T> sort(Stream<T> rows, Map<String, Comparator<T>> orders) {
        boolean reversed = get("sort").startsWith("-");
        Comparator<T> order = orders.get(get("sort").substring(reversed ? 1 : 0));
        return (order == null ? rows : rows.sorted(reversed ? order.reversed() : order)).toList();
    }

    /** A link to this very page. */
    public String same() {
        return values.isEmpty() ? path : with("page", get("page"));
    }

    public String lastSegment() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** A link with one parameter changed. Unless that is the page number, it leads to the first page. */
    public String with(String name, String value) {
        Map<String, String> changed = new TreeMap<>(values);
        changed.remove("page");
        changed.put(name, value);
        return path + "?"
                + changed.entrySet().stream()
                        .filter(each -> !each.getValue().isEmpty())
                        .map(each -> each.getKey() + "=" + URLEncoder.encode(each.getValue(), UTF_8))
                        .collect(Collectors.joining("&"));
    }
}
