package org.favorgrid.cluster.slurm;

import java.util.List;
import java.util.OptionalLong;
import org.favorgrid.base.Require;

/** One line of output from sinfo or squeue, whose fields are looked up by their format letters. */
record SlurmOutputRow(String letters, List<String> fields) {
    SlurmOutputRow {
        Require.that(fields.size() == letters.length(), "fields are missing");
    }

    String text(char letter) {
        return fields.get(letters.indexOf(letter)).strip();
    }

    int number(char letter) {
        return Integer.parseInt(text(letter).replace("+", ""));
    }

    OptionalLong span(char letter) {
        return SlurmDurations.millis(text(letter));
    }

    /** In milliseconds since 1970. Empty for words such as N/A. */
    OptionalLong moment(char letter) {
        return text(letter).matches("[0-9]{1,12}")
                ? OptionalLong.of(1000 * Long.parseLong(text(letter)))
                : OptionalLong.empty();
    }
}
