package org.favorgrid.broker.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.favorgrid.base.Glob;
import org.favorgrid.jobspec.shell.PathMention;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineLinePathsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "my data.csv|my data.csv",
                "fit a.csv 3|a.csv",
                "3\tmy data.csv|my data.csv",
                "3, my data.csv|my data.csv",
                "in=a.csv|a.csv",
                "{\"in\": \"my data.csv\"}|my data.csv",
                "fit('a (1).csv')|a (1).csv",
                "fit it's here.csv 3|it's here.csv",
                "fit *.csv|*.csv"
            })
    void aPathIsFoundInAnyUsualSyntaxAndIsNoPattern(String line, String path) {
        assertThat(EngineLinePaths.mentions(line, List.of("it's here.csv")))
                .contains(new PathMention(Glob.escape(path), PathMention.Use.WORD));
    }

    @Test
    void aValueCannotMakeTwoTasksOfOne() {
        assertThatThrownBy(() -> EngineLinePaths.mentions("fit a\nb", List.of("a\nb")))
                .hasMessageContaining("line break");
    }
}
