package org.favorgrid.jobspec.jdf;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects warnings about a JDF file. Each kind is given once, for the first line that shows it. */
final class JdfWarnings {
    enum Kind {
        NEVER_MATCHES,
        NOT_AN_INTEGER,
        STORE_IN_PLAYPEN,
        SHARED_STORAGE,
        FILE_FOR_EACH_WORKER
    }

    private final String label;
    private final Map<Kind, String> notes = new LinkedHashMap<>();

    JdfWarnings(String label) {
        this.label = label;
    }

    void add(Kind kind, int line, String clause) {
        notes.putIfAbsent(kind, label + ":" + line + ": " + clause);
    }

    List<String> all() {
        return List.copyOf(notes.values());
    }
}
