package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Something that a lab's own users can ask of their peer, through {@link UserRequests}. It is called on many threads at once. */
@FunctionalInterface
public interface UserOperation {
    /**
     * Answers one request. The message of a FavorException reaches the user, if nothing of the answer has been sent.
     *
     * @param user the name in the sender's certificate
     * @param request of any length, so the operation must bound what it reads
     */
    void answer(String user, InputStream request, OutputStream answer) throws IOException;
}
