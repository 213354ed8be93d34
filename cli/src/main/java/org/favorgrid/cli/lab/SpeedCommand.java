package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.favorgrid.store.Json;
import org.favorgrid.worker.speed.SpeedRating;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor speed}. */
@Command(
        name = "speed",
        description =
                "Rate one core of this machine as a worker would, in about two seconds. Jobs can require or rank by mips and kflops.",
        footerHeading = "%nExample:%n",
        footer = "  favor speed --json")
public final class SpeedCommand implements Callable<Integer> {
    @Option(names = "--json", description = "Print JSON, with each spread as a fraction.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        SpeedRating speed = SpeedRating.measure();
        if (json) {
            System.out.println(Json.pretty(speed));
        } else {
            print("mips", speed.mips(), speed.mipsSpread(), "integers, records and strings");
            print("kflops", speed.kflops(), speed.kflopsSpread(), "LINPACK, 100 equations");
        }
        return 0;
    }

    private static void print(String name, long value, double spread, String kernel) {
        System.out.printf(Locale.ROOT, "%-6s %9d  spread %4.1f%%  %s%n", name, value, 100 * spread, kernel);
    }
}
