package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * An item of a stream as the journal holds it. Times are milliseconds since 1970.
 *
 * @param origin the watched file, or the line
 * @param value what {item} stands for at its stage
 * @param stamp the watched file's stamp when it was taken; this and the digest are empty for a line
 */
public record ItemRecord(
        long id,
        String origin,
        String stage,
        String value,
        String stamp,
        String digest,
        long arrived,
        long entered,
        boolean missed) {
    /**
     * Why an item was set aside.
     *
     * @param lastWords the end of its standard error
     * @param files where its last attempt's are kept, or nothing
     */
    public record Trouble(String cause, String lastWords, String hint, String files) {
        public static Trouble of(String cause) {
            return new Trouble(cause, "", "", "");
        }
    }

    public record SetAside(ItemRecord item, Trouble trouble) {}

    static ItemRecord read(ResultSet row) throws SQLException {
        return new ItemRecord(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getLong(7),
                row.getLong(8),
                row.getBoolean(9));
    }

    static SetAside readAside(ResultSet row) throws SQLException {
        return new SetAside(
                read(row), new Trouble(row.getString(11), row.getString(12), row.getString(13), row.getString(14)));
    }
}
