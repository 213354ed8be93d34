package org.favorgrid.cli.options;

import java.time.Duration;
import org.favorgrid.base.Quantities;
import picocli.CommandLine;

/** Reads an option's value as {@link Quantities#millis} does. */
public final class DurationConverter implements CommandLine.ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        try {
            return Duration.ofMillis(Quantities.millis(text));
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }
}
