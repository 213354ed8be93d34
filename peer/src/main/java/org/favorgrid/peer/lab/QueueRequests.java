package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.store.Json;
import org.favorgrid.transport.link.RefusedException;
import org.favorgrid.transport.link.UserRequests;

/** What the commands of a user or of the operator ask of a running peer's queue. {@link QueueService} answers. */
public final class QueueRequests {
    static final String CHANGE = "change-job";
    static final String LIST = "list-jobs";

    /** The last part names an operator in the log of changes. */
    record Change(String job, JobChange change, String who) {
        Change {
            requireNonNull(job);
            requireNonNull(change);
            requireNonNull(who);
        }
    }

    private final UserRequests requests;
    private final String who;

    QueueRequests(UserRequests requests, String who) {
        this.requests = requests;
        this.who = who;
    }

    public static QueueRequests ofUser(Path keyFile) {
        return new QueueRequests(new UserRequests(keyFile), "");
    }

    /** Returns what to tell whoever asked. */
    public String change(String job, JobChange change) throws IOException {
        return ask(CHANGE, Json.line(new Change(Texts.brief(job, 500), change, who)));
    }

    /** Only the operator may ask. */
    public List<QueuedJob> list() throws IOException {
        return List.of(Json.read(ask(LIST, ""), QueuedJob[].class));
    }

    private String ask(String operation, String request) {
        try (InputStream answer = requests.ask(operation, () -> new ByteArrayInputStream(request.getBytes(UTF_8)))) {
            return new String(answer.readAllBytes(), UTF_8);
        } catch (RefusedException e) {
            throw new FavorException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw new FavorException(
                    "the lab's peer cannot be asked: " + e.getMessage() + ". Try again when it is running.", e);
        }
    }
}
