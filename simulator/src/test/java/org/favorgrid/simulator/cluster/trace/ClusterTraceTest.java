package org.favorgrid.simulator.cluster.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import org.favorgrid.base.FavorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterTraceTest {
    private static final String REST = " -1 1 1 1 -1 -1 -1 -1 -1\n";
    private static final String EXPORT = """
            JobID|JobName|Submit|Eligible|Elapsed|Timelimit|NCPUS
            7|"fit|2025-01-31T23:59:00|2025-01-31T23:59:00|1-02:00:00|2-00:00:00|1.50K
            7.batch|batch|2025-02-01T00:00:00|2025-02-01T00:00:00|1-02:00:00||16
            8_1|held|2025-01-31T23:59:30|2025-02-01T00:09:00|00:01:30|Partition_Limit|4
            9|pending|2025-02-01T00:00:00|Unknown|00:00:00|UNLIMITED|1
            10|overran|2025-02-01T00:00:00|2025-02-01T00:00:00|00:10:29|00:10:00|2
            """;
    private static final List<BatchJob> EXPORTED = List.of(
            new BatchJob(0, 93_600, 172_800, 1536), new BatchJob(60, 600, 600, 2), new BatchJob(600, 90, 180, 4));

    private static ClusterTrace read(String text) throws IOException {
        return ClusterTrace.read("log", new StringReader(text));
    }

    @Test
    void swfGivesRequestedProcessorsAndLimitsWhereItHasThem() throws IOException {
        ClusterTrace trace = read("; MaxProcs: 64\r\n; MaxNodes: 8\n\n"
                + "1 130 5 0.4 3 -1 -1 -1 -1" + REST
                + "2\t100 5 90 3 -1 -1 4 60" + REST
                + "3 140 5 0 3 -1 -1 4 60" + REST);
        assertThat(trace)
                .isEqualTo(new ClusterTrace(
                        List.of(new BatchJob(0, 60, 60, 4), new BatchJob(30, 1, 1, 3)), OptionalInt.of(64), 1, 1));
    }

    @Test
    void anExportGivesJobsThatRanFromWhenTheyWereEligible() throws IOException {
        assertThat(read(EXPORT)).isEqualTo(new ClusterTrace(EXPORTED, OptionalInt.empty(), 1, 1));
    }

    @Test
    void anExportReadsTheSameHoweverItWasSaved() throws IOException {
        String plain = EXPORT.replace("\"", "");
        for (String text : List.of(
                plain.replace("\n", "|\r\n"),
                "$ sacct -P -o JobID,Submit\n\n" + plain.toUpperCase(Locale.ROOT) + "||||||\n\n",
                plain.replace('|', ';').replace("held", "\"a;b\"").replaceAll("([0-9])T", "$1 "),
                plain.replace("9|pending", plain.lines().findFirst().orElseThrow() + "\n9|pending"))) {
            assertThat(read(text).jobs()).as(text).isEqualTo(EXPORTED);
        }
    }

    @Test
    void startAndEndDoForElapsedAndRawLimitsAreMinutes() throws IOException {
        assertThat(read("""
                                AllocCPUS|End|Start|Submit|TimelimitRaw|JobIDRaw
                                2|1700000090|1700000030|1700000000|5|1
                                2|1700000090|None|1700000000|5|2
                                2|Unknown|1700000030|1700000000|5|3
                                """).jobs()).containsExactly(new BatchJob(0, 60, 300, 2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            ; comment~1 0 5 90 3                                        # log:2: a job has 18 fields
            1 0 5 1,5 3 -1 -1 4 60 -1 1 1 1 -1 -1 -1 -1 -1              # log:1: field 4 (run time) is '1,5'
            1 0 5 1e30 3 -1 -1 4 60 -1 1 1 1 -1 -1 -1 -1 -1             # log:1: a time is over the limit
            ; MaxProcs: 4                                               # log has no job that ran
            7|2025-01-31T23:59:00|00:01:00|4                            # log:1: this is neither
            JobID   Submit   Elapsed   NCPUS                            # log:1: the columns have no |
            JobID|Submit|NCPUS                                          # log:1: there is no column Elapsed
            JobID|Submit|Elapsed|NCPUS~~1|01/02/2025 10:00|00:01:00|4   # log:3: Submit is '01/02/2025 10:00'
            JobID|Submit|Elapsed|NCPUS~1|5|00:01:00|4~2|5|90|4          # log:3: Elapsed is '90'
            JobID|Submit|Elapsed|NCPUS~1|5|00:01:00|4|x                 # log:2: the header has 4 columns and this line has 5
            JobID,Submit,Elapsed,NCPUS~"1"x,5,00:01:00,4                # log:2: a quotation mark
            """)
    void aBadLineIsNamedWithItsCause(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace('~', '\n')))
                .isInstanceOf(FavorException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void anEndlessLineIsRefused() {
        assertThatThrownBy(() -> read("1".repeat(2 << 20))).hasMessageContaining("limit of 1 MiB");
    }
}
