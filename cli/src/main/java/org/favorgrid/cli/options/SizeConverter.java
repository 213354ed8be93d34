package org.favorgrid.cli.options;

import org.favorgrid.base.Quantities;
import picocli.CommandLine;

/** Reads an option's value as {@link Quantities#bytes} does. */
public final class SizeConverter implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
        try {
            return Quantities.bytes(text);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }
}
