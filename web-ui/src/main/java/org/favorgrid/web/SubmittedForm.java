package org.favorgrid.web;

import io.javalin.http.Context;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.members.ChangeLog;
import org.favorgrid.web.access.Viewer;

/**
 * A form whose session and token have been checked.
 *
 * @param actions an operator's, under the name of the form's sender
 */
record SubmittedForm(Context request, Viewer viewer, OperatorActions actions) {
    private static final int CHANGES_SEARCHED = 1000;

    String field(String name) {
        return optional(name).orElseThrow(() -> new FavorException("the " + name + " is missing."));
    }

    Optional<String> optional(String name) {
        return Optional.ofNullable(request.formParam(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    <T> T number(String name, Function<String, T> reader) {
        try {
            return reader.apply(field(name));
        } catch (NumberFormatException e) {
            throw new FavorException("the " + name + " must be a number, such as 2.", e);
        }
    }

    /**
     * Refuses the form unless it showed the present value of what it changes. The refusal quotes the latest change in
     * the operators' log that the pattern finds.
     */
    void requireShown(String present, Pattern about, ChangeLog log) {
        if (!optional("shown").orElse("").equals(present)) {
            throw new FavorException(log.latest(CHANGES_SEARCHED).stream()
                            .filter(change -> viewer.isOperator()
                                    && about.matcher(change.what()).find())
                            .findFirst()
                            .map(change -> "since the form was shown, " + change.who() + " " + change.what())
                            .orElse("that has changed since the form was shown")
                    + ". The form now shows how things stand. Send it again if you still want your change.");
        }
    }
}
