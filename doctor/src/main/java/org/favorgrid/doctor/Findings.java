package org.favorgrid.doctor;

import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.FavorException;

/** Collects the outcomes of checks. A check that throws counts as a problem, and the others still run. */
final class Findings {
    interface Step {
        void take() throws IOException;
    }

    private final Set<Finding> all = new LinkedHashSet<>();

    void add(Finding finding) {
        all.add(finding);
    }

    void attempt(Finding.Check check, Step step) {
        try {
            step.take();
        } catch (IOException | FavorException e) {
            add(check.failed(e));
        }
    }

    List<Finding> byCheck() {
        return all.stream().sorted(Comparator.comparing(Finding::check)).toList();
    }
}
