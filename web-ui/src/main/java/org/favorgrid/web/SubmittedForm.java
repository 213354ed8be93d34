package org.favorgrid.web;

import io.javalin.http.Context;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.web.access.Viewer;

/**
 * A form whose session and token have been checked.
 *
 * @param actions an operator's, under the name of the form's sender
 */
record SubmittedForm(Context request, Viewer viewer, OperatorActions actions) {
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

    /** Whether the form showed this as the present value of what it changes. */
    boolean showed(String present) {
        return optional("shown").orElse("").equals(present);
    }
}
