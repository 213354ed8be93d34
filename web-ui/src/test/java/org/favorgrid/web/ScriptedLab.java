package org.favorgrid.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.transport.link.UserRequests;

/** A real lab with its pages, whose workers and brokers are messages put straight into its core. Its users are ana and bo. */
final class ScriptedLab implements AutoCloseable {
    final LabId id;
    final MemberDatabase members;
    final URI site;

    private final LabFolder folder;
    private final Path userKey;
    private long links = 1_000_000;
    private LabPeer peer;
    private PageServer pages;

    ScriptedLab(Path root, int port) throws IOException {
        folder = new LabFolder(root.resolve("peer"));
        userKey = root.resolve("user.key");
        var address = new Address("127.0.0.1", port);
        LabChain chain = folder.create(
                        "alpha", address, address, WebSettings.usual(address), Optional.empty(), "ana", userKey)
                .lab();
        id = chain.id();
        members = folder.memberDatabase(chain);
        members.change(tables -> {
            tables.members().add("bo", Role.USER, "bo", Instant.now());
            tables.members().add("oak", Role.WORKER, "oak", Instant.now());
        });
        site = folder.settings().web().orElseThrow().url();
        start();
    }

    void restart() throws IOException {
        pages.close();
        peer.close();
        start();
    }

    <T> T ask(Function<PeerCore, T> question) throws IOException {
        return peer.ask(question);
    }

    LinkEndpoint connect(Role role, String name, Message... messages) throws IOException {
        var link = new LinkEndpoint(++links, new Identity(id, role, name));
        peer.ask(core -> {
            core.opened(link, EventLoop.now());
            return true;
        });
        say(link, messages);
        return link;
    }

    /** Connects the worker oak, with two slots, in each of which one of these jobs has an attempt. */
    LinkEndpoint connectWorker(JobId... running) throws IOException {
        return connect(
                Role.WORKER,
                "oak",
                new Message.Hello(
                        WorkerCapacity.of(2),
                        true,
                        Long.MAX_VALUE,
                        new Message.Condition(WorkerAvailability.OPEN, List.of()),
                        IntStream.range(0, running.length)
                                .mapToObj(
                                        slot -> new Message.Hello.Occupied(slot, running[slot], ResourceRequest.PLAIN))
                                .toList(),
                        Stream.of(running).distinct().toList(),
                        List.of()));
    }

    void say(LinkEndpoint link, Message... messages) throws IOException {
        peer.ask(core -> {
            Stream.of(messages).forEach(message -> core.received(link, message, EventLoop.now()));
            return true;
        });
    }

    void hangUp(LinkEndpoint link) throws IOException {
        peer.ask(core -> {
            core.closed(link, EventLoop.now());
            return true;
        });
    }

    /** The header that the page's script makes from the job's link. */
    String[] linkHeader(JobId job) throws IOException {
        return new String[] {
            "Authorization",
            "Bearer "
                    + URI.create(peer.ask(core -> core.linkTo(job)).orElseThrow())
                            .getFragment()
        };
    }

    /** What `favor login` prints for ana. */
    String anasLogin() throws IOException {
        try (InputStream answer = new UserRequests(userKey).ask(UserLogin.OPERATION, InputStream::nullInputStream)) {
            return new String(answer.readAllBytes(), UTF_8);
        }
    }

    Browser ana() throws Exception {
        return signedIn(anasLogin());
    }

    Browser operator() throws Exception {
        return signedIn("/login?key=" + members.with(tables -> tables.logins().issue("olga", Instant.now())));
    }

    OperatorActions commandLine(String who) {
        return new OperatorActions(folder, id, members, who + " (command line)");
    }

    @Override
    public void close() {
        pages.close();
        peer.close();
        members.close();
    }

    private Browser signedIn(String link) throws Exception {
        var browser = new Browser(site);
        assertThat(browser.get(link).statusCode()).isEqualTo(303);
        return browser;
    }

    private void start() throws IOException {
        peer = LabPeer.start(folder);
        pages = PageServer.start(folder, peer);
        assertThat(pages.awaitStart()).isTrue();
    }
}
