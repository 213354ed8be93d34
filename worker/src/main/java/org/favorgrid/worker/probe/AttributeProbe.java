package org.favorgrid.worker.probe;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.favorgrid.protocol.ProbeOutput;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.ExternalProgram;

/** A program or built-in check that gives a worker attributes, and the schedule on which it runs. */
public record AttributeProbe(String name, Mode mode, long periodMillis, Body body) {
    public static final long HOUR_MILLIS = 3_600_000;

    /** As in HTCondor's STARTD_CRON. */
    public enum Mode {
        /** At start, and then once a period. */
        PERIODIC,
        /** It may run on and print record after record; it starts again a period after it exits. */
        WAIT_FOR_EXIT,
        ONE_SHOT,
        /** Only when the owner asks. */
        ON_DEMAND
    }

    /** The work that a probe does in one run. */
    public interface Body {
        /**
         * Gives all its attributes, as often as it likes.
         *
         * @param known the machine's, which its expressions may read
         * @throws IOException with the cause, which costs it its attributes
         */
        void run(List<WorkerAttribute> known, Consumer<List<WorkerAttribute>> found) throws IOException;
    }

    /** A program that prints STARTD_CRON's form. The time limit is for the run, or with WAIT_FOR_EXIT for each record. */
    public static AttributeProbe program(
            String name, Mode mode, long periodMillis, ProcessBuilder program, String prefix, long timeoutMillis) {
        return new AttributeProbe(name, mode, periodMillis, (known, found) -> {
            var output = new ProbeOutput(prefix, known);
            try {
                ExternalProgram.follow(program, timeoutMillis, line -> {
                    boolean fresh = output.read(line) && mode == Mode.WAIT_FOR_EXIT;
                    if (fresh) {
                        found.accept(output.attributes());
                    }
                    return fresh;
                });
                output.end();
            } catch (IllegalArgumentException e) {
                throw new IOException(e.getMessage(), e);
            }
            found.accept(output.attributes());
        });
    }
}
