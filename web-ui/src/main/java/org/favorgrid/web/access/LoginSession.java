package org.favorgrid.web.access;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.favorgrid.base.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/** The session of one browser in which an operator or a user has signed in. */
public final class LoginSession {
    /**
     * The outcome of a form, for the next page.
     *
     * @param command something to copy, or nothing
     */
    public record Notice(boolean good, String text, String command) {
        public static Notice done(String text) {
            return new Notice(true, text, "");
        }
    }

    final long began = EventLoop.now();

    /** The keys that a user had when they signed in. Revoking any of them ends the session. */
    final Set<String> keys;

    private final String account;
    private final Viewer viewer;
    private final FormTokens forms = new FormTokens();
    private final AtomicReference<@Nullable Notice> notice = new AtomicReference<>();

    LoginSession(String account, Viewer viewer, Set<String> keys) {
        this.viewer = viewer;
        this.keys = keys;
        this.account = account;
    }

    public Viewer viewer() {
        return viewer;
    }

    /** The user's name, or the account that ran {@code favor peer login}. */
    public String account() {
        return account;
    }

    /** How the log of changes names this operator. */
    public String who() {
        return account + " (pages)";
    }

    public FormTokens forms() {
        return forms;
    }

    public void tell(Notice news) {
        notice.set(news);
    }

    public Optional<Notice> takeNotice() {
        return Optional.ofNullable(notice.getAndSet(null));
    }
}
