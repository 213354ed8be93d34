package org.favorgrid.store;

import java.nio.file.Path;
import java.util.Locale;
import org.favorgrid.base.FavorException;

/** Reports that a database file is corrupt, and what the user can do about it. */
public final class DamagedDatabaseException extends FavorException {
    private final String finding;

    /** @param where such as "at byte 4,096" */
    DamagedDatabaseException(Path file, String where) {
        this(file + " is damaged " + where, "Restore its folder from a backup");
    }

    private DamagedDatabaseException(String finding, String remedy) {
        super(finding + ". " + remedy + ".");
        this.finding = finding;
    }

    /** The same finding, from a caller that knows a better way forward. */
    public DamagedDatabaseException with(String remedy) {
        return new DamagedDatabaseException(finding, remedy);
    }

    static DamagedDatabaseException at(Path file, long position) {
        return new DamagedDatabaseException(file, String.format(Locale.ROOT, "at byte %,d", position));
    }
}
