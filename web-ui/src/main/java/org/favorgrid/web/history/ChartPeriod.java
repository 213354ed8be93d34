package org.favorgrid.web.history;

import java.util.stream.Stream;
import org.favorgrid.base.Texts;

/** How far back a chart looks, and in what steps. The constants' names are stored in history.db. */
public enum ChartPeriod {
    HOUR(15, 240),
    DAY(300, 288),
    MONTH(7200, 360),
    YEAR(86_400, 365);

    /** In seconds. */
    final long step;

    private final int steps;

    ChartPeriod(long step, int steps) {
        this.step = step;
        this.steps = steps;
    }

    public static ChartPeriod named(String word, ChartPeriod otherwise) {
        return Stream.of(values())
                .filter(period -> period.word().equals(word))
                .findFirst()
                .orElse(otherwise);
    }

    public String word() {
        return Texts.word(this);
    }

    /** The start of the step that a moment is in. */
    long stepOf(long epochSeconds) {
        return epochSeconds - epochSeconds % step;
    }

    long firstStep(long epochSeconds) {
        return stepOf(epochSeconds) - (steps - 1) * step;
    }
}
