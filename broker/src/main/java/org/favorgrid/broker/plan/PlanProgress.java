package org.favorgrid.broker.plan;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.favorgrid.base.ByteProgress;

/**
 * Tells the user how planning goes.
 *
 * @param notes gets whole sentences
 * @param planned is told again and again how many tasks are planned, and of how many, or zero if that is not known
 */
public record PlanProgress(Consumer<String> notes, BiConsumer<Integer, Long> planned, ByteProgress packing) {
    public static final PlanProgress UNWATCHED =
            new PlanProgress(note -> {}, (planned, total) -> {}, ByteProgress.UNWATCHED);
}
