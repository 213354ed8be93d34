package org.favorgrid.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.expr.WorkerAttribute;

/**
 * Splits a lab's status into messages, and joins them again. The status of a large lab does not fit in one, so its
 * first workers are sent ahead.
 */
public final class LabStatusMessages {
    /** With one more worker, of the largest kind and in three-byte characters, this still fits in a frame. */
    private static final int MAX_CHARS = Limits.FRAME_BYTES / 8;

    /** More than a worker takes without its reason and attributes. */
    private static final int WORKER_CHARS = 256;

    private LabStatusMessages() {}

    public static List<Message> split(LabStatus status) {
        List<Message> messages = new ArrayList<>();
        List<LabStatus.Worker> part = new ArrayList<>();
        int chars = 0;
        for (LabStatus.Worker worker : status.workers()) {
            if (chars > MAX_CHARS) {
                messages.add(new Message.Workers(part));
                part.clear();
                chars = 0;
            }
            part.add(worker);
            chars += WORKER_CHARS + worker.reason().length();
            for (WorkerAttribute attribute : worker.attributes()) {
                chars += attribute.name().length() + attribute.literal().length();
            }
        }
        messages.add(new Message.Status(status.with(part)));
        return messages;
    }

    /** Empty if these messages are something else. */
    public static Optional<LabStatus> join(List<Message> messages) {
        List<LabStatus.Worker> workers = new ArrayList<>();
        for (Message message : messages) {
            if (message instanceof Message.Workers part) {
                workers.addAll(part.workers());
            } else if (message instanceof Message.Status last) {
                workers.addAll(last.status().workers());
                return Optional.of(last.status().with(workers));
            }
        }
        return Optional.empty();
    }
}
