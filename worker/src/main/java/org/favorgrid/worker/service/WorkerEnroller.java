package org.favorgrid.worker.service;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.transport.link.Enrolment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enrols a worker in its lab, so that it has a key of its own even when its disk is a copy of another machine's. */
public final class WorkerEnroller {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerEnroller.class);
    private static final long FIRST_PAUSE_MILLIS = 200;
    private static final long MAX_PAUSE_MILLIS = 10_000;

    /** In place of a stamp, once another machine has been heard with the key. */
    private static final String SHARED = "shared";

    private final Path keyFile;
    private final Path stampFile;
    private final Optional<Invitation> invitation;
    private final boolean unattended;
    private final String hostName;
    private final String stamp;

    /** The stamp tells this machine from others, as far as it can know without meeting them. */
    public WorkerEnroller(
            Path folder, Optional<Invitation> invitation, boolean unattended, String hostName, String stamp) {
        this.keyFile = folder.resolve("worker.key");
        this.stampFile = folder.resolve("enrolled-on");
        this.invitation = invitation;
        this.unattended = unattended;
        this.hostName = hostName;
        this.stamp = stamp;
    }

    static FavorException onNoLab() {
        return new FavorException(
                "this machine is on no lab yet. Run `favor peer invite worker NAME` on the peer, and pass that to --join.");
    }

    public Path keyFile() {
        return keyFile;
    }

    /** Returns when there is a key to connect with. */
    public void enrol() throws IOException {
        boolean hasKey = Files.exists(keyFile);
        if (invitation.isEmpty()) {
            if (!hasKey) {
                throw onNoLab();
            }
            return;
        }
        Invitation given = invitation.get();
        if (!hasKey || !Credentials.load(keyFile).lab().id().equals(given.lab())) {
            Credentials.setAside(keyFile, Optional.of(given.lab()));
            withNewKey(given, unattended);
            return;
        }
        try {
            if (!Files.exists(stampFile) || Files.readString(stampFile).equals(stamp)) {
                // Harmless if it has joined with this one, and it lets a new invitation bring a new address.
                Enrolment.joinAsMember(given, keyFile, name());
                Files.writeString(stampFile, stamp);
            } else {
                LOG.info("the worker's key was made on another machine, so this one enrols for itself");
                withNewKey(given, true);
            }
        } catch (FavorException e) {
            // The same command starts it after a reboot, when the peer may be down, or a new name, with no use left.
            LOG.info("it keeps the key that it has. {}", e.getMessage());
        }
    }

    /** Another machine has connected with the same key. Returns when this one has its own. */
    public void leaveKeyToTwin() throws IOException {
        Files.writeString(stampFile, SHARED);
        String problem = "another machine has connected with this worker's key, so one is a copy of the other.";
        LOG.warn("{} This one enrols for itself", problem);
        try {
            withNewKey(
                    invitation.orElseThrow(
                            () -> new FavorException("Give this one an invitation, with --join or in worker.toml.")),
                    true);
        } catch (FavorException e) {
            throw new FavorException(problem + " " + e.getMessage(), e);
        }
    }

    private void withNewKey(Invitation given, boolean patient) throws IOException {
        // By the stamp, since a disk that was copied while it waited for its peer holds a key in waiting too.
        Path next = keyFile.resolveSibling("next-" + stamp + ".key");
        String lastProblem = "";
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
            try {
                Enrolment.joinAsMember(given, next, name());
                break;
            } catch (FavorException e) {
                if (!patient || !Enrolment.mayPass(e)) {
                    throw e;
                }
                String problem = String.valueOf(requireNonNull(e.getCause()).getMessage());
                if (!problem.equals(lastProblem)) {
                    lastProblem = problem;
                    LOG.warn("cannot enrol yet: {}; trying again", Texts.brief(problem, 300));
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
            }
        }
        Files.move(next, keyFile, StandardCopyOption.ATOMIC_MOVE);
        Files.writeString(stampFile, stamp);
    }

    /** The host name without its domain, or nothing to leave the name to the invitation. */
    private String name() {
        String host = hostName.split("\\.", 2)[0];
        return unattended && MemberNames.isValid(host) && !host.equals("localhost") ? host : "";
    }
}
