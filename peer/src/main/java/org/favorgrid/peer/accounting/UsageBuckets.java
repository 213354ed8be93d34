package org.favorgrid.peer.accounting;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;

/**
 * Divides time into the buckets that use is stored in, as of one moment: minutes for the last hours, hours for the last
 * weeks, and days before that. Hours and days are those of the peer's time zone. Times are milliseconds since 1970.
 */
final class UsageBuckets {
    static final int HOURS_BY_MINUTE = 2;
    static final int DAYS_BY_HOUR = 35;

    /** The length of a bucket. The constants' names are stored in the database. */
    enum Size {
        MINUTE,
        HOUR,
        DAY
    }

    record Bucket(Size size, long start, long end) {}

    private static final long MINUTE_MILLIS = 60_000;

    private final ZoneId zone;
    private final long minutesFrom;
    private final long hoursFrom;

    UsageBuckets(ZonedDateTime now) {
        zone = now.getZone();
        minutesFrom = millis(now.truncatedTo(ChronoUnit.HOURS).minusHours(HOURS_BY_MINUTE));
        hoursFrom = millis(now.toLocalDate().minusDays(DAYS_BY_HOUR).atStartOfDay(zone));
    }

    Bucket containing(long time) {
        if (time >= minutesFrom) {
            long start = time - Math.floorMod(time, MINUTE_MILLIS);
            return new Bucket(Size.MINUTE, start, start + MINUTE_MILLIS);
        }
        ZonedDateTime local = Instant.ofEpochMilli(time).atZone(zone);
        if (time >= hoursFrom) {
            // By subtraction, since where clocks move by half an hour, some hours have no start.
            long start = time - local.getLong(java.time.temporal.ChronoField.MILLI_OF_DAY) % (60 * MINUTE_MILLIS);
            return new Bucket(Size.HOUR, start, start + 60 * MINUTE_MILLIS);
        }
        return new Bucket(
                Size.DAY,
                millis(local.toLocalDate().atStartOfDay(zone)),
                millis(local.toLocalDate().plusDays(1).atStartOfDay(zone)));
    }

    private static long millis(ZonedDateTime time) {
        return time.toInstant().toEpochMilli();
    }
}
