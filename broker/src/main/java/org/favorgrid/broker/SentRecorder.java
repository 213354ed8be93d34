package org.favorgrid.broker;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.SentTable;
import org.favorgrid.broker.journal.SentTable.Item;
import org.favorgrid.broker.journal.SentTable.Kind;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.TaskSettings;

/**
 * Journals what the job gives to other labs, for {@code favor status --sent}.
 *
 * <p>A lab may have a file in its cache and never ask for it. So a task's files are recorded when the task goes there, in
 * the commit that precedes its message. What a lab asks for beyond those is recorded as it is answered.
 */
final class SentRecorder {
    /** A stream has no end, so its list keeps only so many files. */
    private static final int MAX_STREAM_ROWS = 100_000;

    private static final int MAX_REMEMBERED = 10_000;

    private record Given(LabId lab, Object what) {}

    private final Journal journal;
    private final SentTable table;
    private final LabId ownLab;
    private final boolean isStream;
    private final Consumer<EventLoop.Event> post;
    private final Set<Given> recorded = Collections.newSetFromMap(new LruMap<>(MAX_REMEMBERED));
    private final Map<LabId, String> names = new HashMap<>();
    private final Map<LabId, Integer> attemptsThisTurn = new HashMap<>();

    /** {@code post} runs an event on the broker's thread. Methods are for that thread, unless they say otherwise. */
    SentRecorder(Journal journal, LabId ownLab, boolean isStream, Consumer<EventLoop.Event> post) {
        this.journal = journal;
        this.ownLab = ownLab;
        this.isStream = isStream;
        this.post = post;
        table = journal.sent();
    }

    /** Learns labs' names from the attempts that start there. */
    void note(BrokerEffect effect) {
        if (effect instanceof BrokerEffect.Started started
                && !started.site().lab().equals(ownLab)) {
            names.put(started.site().lab(), started.labName());
            attemptsThisTurn.putIfAbsent(started.site().lab(), 0);
        }
    }

    /** Another lab is sent a task group's settings and software. */
    void configured(LabId lab, TaskSettings settings, List<Item> software) {
        settings.environment()
                .forEach(pair -> add(lab, Item.named(Kind.VARIABLE, StringUtils.substringBefore(pair, '='))));
        software.forEach(item -> add(lab, item));
    }

    /** Another lab is sent an attempt. */
    void ran(LabId lab, Attempt attempt) throws IOException {
        attemptsThisTurn.merge(lab, 1, Integer::sum);
        for (ManifestEntry entry : attempt.inputs().entries()) {
            if (SentTable.isFile(entry)) {
                add(lab, Item.file(entry.path(), entry.blob()));
            }
        }
        for (Blob listing : attempt.inputs().listings()) {
            if (recorded.add(new Given(lab, listing))) {
                table.addListing(lab, listing);
            }
        }
        if (!attempt.resume().equals(Checkpoint.NONE)) {
            add(lab, Item.named(Kind.CHECKPOINT, "task " + attempt.id().task()));
        }
    }

    /** Another lab may have a blob that it has asked for. Any thread may call it. */
    void fetched(LabId lab, Blob blob) {
        post.accept(() -> addNamed(lab, blob));
    }

    /** Another lab's question has been answered. Any thread may call it. */
    void answered(LabId lab, FolderQuery query, FolderQuery.Answer answer) {
        if (query instanceof FolderQuery.Digests) {
            // With its digest a lab can fetch a file, or take it from a cache.
            post.accept(() -> answer.files().stream()
                    .filter(file -> !file.digest().isEmpty())
                    .forEach(file -> add(lab, Item.file(file.path(), file.blob()))));
        } else if (query instanceof FolderQuery.Contents asked) {
            Set<String> given = answer.contents().stream()
                    .map(bytes -> Blob.of(bytes.array()).digest())
                    .collect(Collectors.toSet());
            post.accept(() -> asked.files().stream()
                    .filter(file -> given.contains(file.digest()))
                    .forEach(file -> addRead(lab, file)));
        }
    }

    /** Call it before the commit that ends a turn. */
    void endTurn() {
        attemptsThisTurn.forEach((lab, attempts) -> table.addAttempts(lab, names.getOrDefault(lab, ""), attempts));
        if (isStream && !attemptsThisTurn.isEmpty()) {
            table.keepLatest(MAX_STREAM_ROWS);
        }
        attemptsThisTurn.clear();
    }

    /** A named file is found by its digest, so the path that the lab gave for it means nothing. */
    private void addRead(LabId lab, FileInfo file) {
        if (JobPaths.isOutside(file.path()) && !file.isOfManifest()) {
            add(lab, Item.file(file.path(), file.blob()));
        } else {
            addNamed(lab, file.blob());
        }
    }

    private void addNamed(LabId lab, Blob blob) {
        if (!table.has(lab, blob)) {
            journal.files().holding(blob).forEach(file -> add(lab, Item.file(file.path(), blob)));
        }
    }

    private void add(LabId lab, Item item) {
        if (recorded.add(new Given(lab, item))) {
            table.add(lab, item);
            attemptsThisTurn.putIfAbsent(lab, 0);
        }
    }
}
