package org.favorgrid.jobspec.sweep;

import java.util.Iterator;
import java.util.List;

/** One dimension of a sweep: rows of values for one or more parameters, which can be gone through again and again. */
public interface SweepAxis {
    List<String> names();

    /** How many rows it has, which is at least one. */
    long size();

    Iterator<List<String>> rows();

    /** Its names are a table's headers, which need not be used, nor be spelt exactly. */
    default boolean isTable() {
        return false;
    }

    /** Its names were read from the table's own first row. */
    default boolean hasHeaderRow() {
        return false;
    }
}
