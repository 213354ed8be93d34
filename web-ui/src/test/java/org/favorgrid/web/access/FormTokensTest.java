package org.favorgrid.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FormTokensTest {
    @Test
    void aTokenNeverWorksTwiceEvenAfterItsOutcomeIsForgotten() throws IOException {
        var forms = new FormTokens();
        var taken = new AtomicInteger();
        FormTokens.Submission count = () -> LoginSession.Notice.done("Done " + taken.incrementAndGet() + ".");
        String first = forms.issue();
        forms.redeem(first, count);
        assertThat(forms.redeem(first, count).text()).startsWith("Done 1.");
        for (int more = 0; more < 1000; more++) {
            forms.redeem(forms.issue(), count);
        }

        for (String bad : List.of(first, new FormTokens().issue(), "", ".", "1000", forms.issue() + "0")) {
            assertThatThrownBy(() -> forms.redeem(bad, count)).hasMessageContaining("out of date");
        }
        assertThat(taken).hasValue(1001);
    }
}
