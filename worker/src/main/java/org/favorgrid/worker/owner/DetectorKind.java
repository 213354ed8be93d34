package org.favorgrid.worker.owner;

import org.favorgrid.base.Texts;

/** The signals that show that a machine's owner needs it, such as keyboard use or processor load. Each has one detector. */
public enum DetectorKind {
    X11("keyboard and mouse on X displays"),
    LOGIND("desktop sessions, X11 or Wayland"),
    TTYS("typing in terminals"),
    INPUT("keyboard and mouse on Windows"),
    LOAD("other programs' use of the processor"),
    MEMORY("free memory"),
    BATTERY("running on battery"),
    HOURS("the owner's hours");

    private final String watches;

    DetectorKind(String watches) {
        this.watches = watches;
    }

    public String watches() {
        return watches;
    }

    /** Its name in worker.toml and in status. */
    public String word() {
        return Texts.word(this);
    }
}
