package org.favorgrid.web.access;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.members.LoginTokens;
import org.jspecify.annotations.Nullable;

/** One browser that an operator has signed in. */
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

    /** The one that ran {@code favor peer login}. */
    public String account() {
        return account;
    }

    /** For the log of changes. */
    public String who() {
        return account + " (pages)";
    }

    /** Each form carries it, which no other site can know. */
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
