package org.favorgrid.jobspec.options;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.store.FileTrees;

/**
 * One value of an option, wherever it was written.
 *
 * @param base the folder from which a file's name in it starts
 * @param blame makes an error that names the option and where it was written
 */
public record OptionValue(String text, Path base, Function<String, FavorException> blame) {
    /** Throws IllegalArgumentException with the cause and the remedy. */
    public interface Reading<T> {
        T of(String text) throws IOException;
    }

    /** A value that no file holds, so that a complaint names the option as the command line does. */
    public static OptionValue of(RunOption option, String text, Path base) {
        return new OptionValue(
                text,
                base,
                complaint ->
                        new FavorException(option.names()[0] + (text.equals("true") ? "" : " " + Texts.brief(text, 100))
                                + ": " + Texts.sentence(complaint)));
    }

    public <T> T read(Reading<T> reading) {
        try {
            return reading.of(text);
        } catch (IllegalArgumentException e) {
            throw blame.apply(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw blame.apply(FileTrees.describe(e));
        }
    }

    public void require(boolean condition, String complaint) {
        if (!condition) {
            throw blame.apply(complaint);
        }
    }

    /** The name in NAME or NAME=VALUE. */
    public String name() {
        return text.split("=", 2)[0];
    }

    public Optional<String> value() {
        return text.contains("=") ? Optional.of(text.substring(text.indexOf('=') + 1)) : Optional.empty();
    }

    public int whole(int least, int most) {
        return read(number -> whole(number, least, most));
    }

    static int whole(String text, int least, int most) {
        long number = text.matches("[0-9]{1,10}") ? Long.parseLong(text) : -1;
        Require.that(
                number >= least && number <= most,
                most == Integer.MAX_VALUE
                        ? "give a whole number of at least " + least
                        : String.format(Locale.ROOT, "give a whole number from %d to %,d", least, most));
        return (int) number;
    }
}
