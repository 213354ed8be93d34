package org.favorgrid.web.page;

import java.util.Optional;
import org.favorgrid.web.access.LoginSession;

/**
 * What surrounds every page.
 *
 * @param assets their version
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
