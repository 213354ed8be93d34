package org.favorgrid.web.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;

/** The path and query parameters of a request for a page. It also makes links to that page with a parameter changed. */
public record PageQuery(String path, Map<String, String> values) {
    private static final List<String> KNOWN =
            List.of("q", "state", "pool", "lab", "period", "since", "until", "by", "sort", "page");
    private static final int MAX_CHARS = 100;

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
    boolean admits(String name, String value) {
        return get(name).isEmpty() || get(name).equals(value);
    }

    /** Whether each word of the search is in one of the texts. */
    Predicate<List<String>> search() {
        List<String> words = List.of(get("q").toLowerCase(Locale.ROOT).split("\\s+", -1));
        return texts -> get("q").isEmpty()
                || words.stream().allMatch(String.join("\n", texts).toLowerCase(Locale.ROOT)::contains);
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
