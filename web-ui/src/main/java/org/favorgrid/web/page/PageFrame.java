package org.favorgrid.web.page;

import java.util.Optional;
import org.favorgrid.web.access.LoginSession;

/**
 * What every template gets beside its own page: the lab's name, the query and who is signed in.
 *
 * @param assets the version of the style sheet and script
 */
public record PageFrame(
        String lab,
        String assets,
        PageQuery query,
        Optional<LoginSession> session,
        Optional<LoginSession.Notice> notice) {
    public boolean isOperator() {
        return session.isPresent();
    }

    public String formKey() {
        return session.orElseThrow().formKey();
    }
}
