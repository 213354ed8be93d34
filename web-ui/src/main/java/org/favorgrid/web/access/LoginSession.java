package org.favorgrid.web.access;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.members.LoginTokens;
import org.jspecify.annotations.Nullable;

/** The session of one browser in which an operator has signed in. */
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

    private final String account;
    private final String formKey = LoginTokens.newSecret();
    private final AtomicReference<@Nullable Notice> notice = new AtomicReference<>();

    LoginSession(String account) {
        this.account = account;
    }

    /** The account that ran {@code favor peer login}. */
    public String account() {
        return account;
    }

    /** How the log of changes names this operator. */
    public String who() {
        return account + " (pages)";
    }

    /** A secret that each form carries, and that no other site can know. */
    public String formKey() {
        return formKey;
    }

    public void tell(Notice news) {
        notice.set(news);
    }

    public Optional<Notice> takeNotice() {
        return Optional.ofNullable(notice.getAndSet(null));
    }
}
