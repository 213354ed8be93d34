package org.favorgrid.protocol;

/** A worker, anywhere on the grid. */
public record Site(LabId lab, String worker) {
    public Site {
        Names.check(worker);
    }
}
