package org.favorgrid.peer.reach;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.ExceptionMessages;

/**
 * The outcome of one try to reach another lab, as {@code favor doctor} makes it.
 *
 *
 * @param text how it answered, or why it did not
 * @param aheadSeconds how far this machine's clock is ahead of that lab's, if it answered
 */
public record LabProbe(String name, boolean answered, String text, long aheadSeconds) {
    private static final int LABS_AT_ONCE = 32;

    /** Tries every lab whose contact is known, and waits for all. It opens no link. */
    public static List<LabProbe> all(LabRoutes routes) {
        Executor callers = DaemonThreads.pool("favor-probe", LABS_AT_ONCE);
        List<CompletableFuture<LabProbe>> calls = routes.labs().stream()
                .map(lab -> CompletableFuture.supplyAsync(() -> of(routes, lab), callers))
                .toList();
        return calls.stream()
                .map(CompletableFuture::join)
                .sorted(Comparator.comparing(LabProbe::name))
                .toList();
    }

    private static LabProbe of(LabRoutes routes, LabId lab) {
        try {
            AdmissionProbe.Answer answer = AdmissionProbe.ask(routes.reach(lab));
            return new LabProbe(
                    routes.name(lab),
                    true,
                    routes.describe(answer.route()),
                    answer.ahead().toSeconds());
        } catch (IOException e) {
            return new LabProbe(routes.name(lab), false, ExceptionMessages.of(e), 0);
        }
    }
}
