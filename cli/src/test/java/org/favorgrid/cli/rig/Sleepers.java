package org.favorgrid.cli.rig;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Long sleeps that can be told from every other process on the machine, also inside a sandbox. */
public final class Sleepers {
    private static final AtomicInteger NEXT = new AtomicInteger();

    private final String seconds = "300." + ProcessHandle.current().pid() + "0" + NEXT.incrementAndGet();

    public String one() {
        return "sleep " + seconds;
    }

    /** A child, a daemon in a session of its own, and a shell that waits. */
    public String family() {
        return "%s & (setsid %1$s &); wait".formatted(one());
    }

    public long alive() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info()
                        .arguments()
                        .filter(arguments -> List.of(arguments).equals(List.of(seconds)))
                        .isPresent())
                .filter(process -> process.info().command().orElse("").endsWith("/sleep"))
                .count();
    }

    public void await(long count) {
        Rig.eventually().until(this::alive, alive -> alive == count);
    }
}
