package org.favorgrid.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads "500MB", "1.5G" or "20 GiB" as bytes. */
public final class Sizes implements CommandLine.ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,6}(?:\\.[0-9]+)?) ?([kmgt])(i?)b?");

    @Override
    public Long convert(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        long bytes = form.matches()
                ? Math.round(Double.parseDouble(form.group(1))
                        * Math.pow(form.group(3).isEmpty() ? 1000 : 1024, 1 + "kmgt".indexOf(form.group(2))))
                : 0;
        if (bytes == 0) {
            throw new CommandLine.TypeConversionException("'" + text + "' is not a size. Write it like 500MB or 20GB.");
        }
        return bytes;
    }
}
