package org.favorgrid.web.page;

import java.util.Optional;
import org.favorgrid.web.access.LoginSession;

/**
 * The data that all page templates share, such as the lab's name, the query and the login session.
 *
 * @param assets the version of the style sheet and script
 * @param isPrivate whether a secret may be sent over this connection
 */
public record TemplateContext(
        String lab,
        String assets,
        PageQuery query,
        boolean isPrivate,
        Optional<LoginSession> session,
        Optional<LoginSession.Notice> notice) {
    public boolean isOperator() {
        return session.filter(each -> each.viewer().isOperator()).isPresent();
    }

    /** A new token, for one form. */
    public String formKey() {
        return session.orElseThrow().forms().issue();
    }
}
