package org.favorgrid.peer.accounting;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Quantities;
import org.favorgrid.base.Texts;

/** The period of a report. With no end, it runs up to now. */
public record UsagePeriod(Instant since, Optional<Instant> until) {
    /**
     * Reads the edges as an operator writes them: a year, month, day or minute in the peer's time zone, or a time ago. Either
     * may be empty. A year, month or day is included whole at both ends, so "2027-03" to "2027-03" is March.
     */
    public static UsagePeriod parse(String since, String until, ZonedDateTime now) {
        Instant first = since.isEmpty() ? Instant.EPOCH : edge(since, 0, now);
        Optional<Instant> end = until.isEmpty() ? Optional.empty() : Optional.of(edge(until, 1, now));
        if (!first.isBefore(end.orElse(Instant.MAX))) {
            throw new FavorException(
                    "the period ends before it begins. Give the earlier time as since, and the later as until.");
        }
        return new UsagePeriod(first, end);
    }

    /** The start of what the text names, or of the year, month or day so many after it. */
    private static Instant edge(String text, int later, ZonedDateTime now) {
        try {
            if (!text.matches("(?s)[0-9]{4}(-.*)?")) {
                return now.toInstant().minusMillis(Quantities.millis(text));
            }
            LocalDateTime local = switch (text.length()) {
                case 4 -> Year.parse(text).plusYears(later).atDay(1).atStartOfDay();
                case 7 -> YearMonth.parse(text).plusMonths(later).atDay(1).atStartOfDay();
                case 10 -> LocalDate.parse(text).plusDays(later).atStartOfDay();
                default -> LocalDateTime.parse(text.replace(' ', 'T'));
            };
            return local.atZone(now.getZone()).toInstant();
        } catch (DateTimeException | IllegalArgumentException e) {
            throw new FavorException(
                    "'%s' is not a date or a time ago. Write it like 2027, 2027-03, 2027-03-15, 2027-03-15T09:30, 12h or 30d."
                            .formatted(Texts.brief(text, 100)),
                    e);
        }
    }
}
