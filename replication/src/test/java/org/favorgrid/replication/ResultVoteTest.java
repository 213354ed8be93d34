package org.favorgrid.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.protocol.LabId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultVoteTest {
    private static LabId lab(char letter) {
        return new LabId(String.valueOf(letter).repeat(32));
    }

    private static String letters(Set<LabId> labs) {
        return labs.stream().map(lab -> lab.hex().substring(0, 1)).sorted().collect(Collectors.joining());
    }

    /** A vote is a lab and its result. Lab a is home. */
    @ParameterizedTest
    @CsvSource({
        "b1, abc, again not in b",
        "a1, ab, again not in a",
        "a1, a, vote 0 with a remark",
        "b1 a1, abc, vote 1",
        "b1 c2, abcd, again not in bcd",
        "b1 c2, bcd, again not in bc",
        "b1 c2 a2, abc, vote 1 and b is wrong",
        "b1 a2 a2, ab, vote 1 and b is wrong",
        "b1 c2 d1, bcd, vote 0 and c is wrong",
        "b1 a2 a1, ab, vote 1 with a remark",
        "b1 c2 a3, abc, vote 2 with a remark",
        "a1 b2 c2, bc, vote 0 with a remark",
        "b1 c2 b3, bc, vote 1 with a remark",
        "b1 c2 b1, bc, deadlocked",
    })
    void votesDecide(String votes, String available, String expected) {
        ResultVote.Verdict verdict = ResultVote.judge(
                Arrays.stream(votes.split(" "))
                        .map(vote -> new ResultVote.Vote(lab(vote.charAt(0)), vote.substring(1)))
                        .toList(),
                lab('a'),
                available.chars().mapToObj(letter -> lab((char) letter)).collect(Collectors.toSet()));

        String said = "deadlocked";
        if (verdict instanceof ResultVote.Verdict.Again again) {
            said = "again not in " + letters(again.notIn());
        } else if (verdict instanceof ResultVote.Verdict.Settled settled) {
            said = "vote " + settled.winner()
                    + (settled.wrong().isEmpty() ? "" : " and " + letters(settled.wrong()) + " is wrong")
                    + (settled.remark().isEmpty() ? "" : " with a remark");
        }
        assertThat(said).isEqualTo(expected);
    }
}
