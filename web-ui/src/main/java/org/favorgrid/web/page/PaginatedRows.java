package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One page of a table. Pages count from 1, and the total is of the rows on all of them. */
public record PaginatedRows<T>(List<T> rows, int page, int pages, int total) {
    public static final int ROWS = 50;

    static <T> PaginatedRows<T> of(List<T> all, PageQuery query) {
        int pages = Math.max(1, (all.size() + ROWS - 1) / ROWS);
        int page =
                query.get("page").matches("[1-9][0-9]{0,8}") ? Math.min(pages, Integer.parseInt(query.get("page"))) : 1;
        return new PaginatedRows<>(
                all.subList((page - 1) * ROWS, Math.min(all.size(), page * ROWS)), page, pages, all.size());
    }

    static <T> PaginatedRows<T> sorted(Stream<T> all, Map<String, Comparator<T>> orders, PageQuery query) {
        return of(query.sort(all, orders), query);
    }
}
