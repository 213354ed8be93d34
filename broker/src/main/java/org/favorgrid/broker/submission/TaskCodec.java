package org.favorgrid.broker.submission;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.WindowsCommandFields;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;

/** Writes and reads the tasks and task groups of a {@link Submission}. */
final class TaskCodec {
    private TaskCodec() {}

    static void write(FieldWriter out, TaskSpec task, int group) throws IOException {
        out.number(group);
        out.number(task.line());
        out.text(task.command());
        out.pairs(task.parameters());
        out.flag(task.transfers() instanceof TaskTransfers.Listed);
        if (task.transfers() instanceof TaskTransfers.Inferred inferred) {
            out.texts(inferred.inputs());
            out.texts(inferred.outputs());
            out.texts(inferred.checkpoint());
            out.texts(inferred.appends());
        } else {
            write(out, (TaskTransfers.Listed) task.transfers());
        }
    }

    static TaskSpec readTask(FieldReader in, List<TaskProfile> groups) throws IOException {
        TaskProfile profile = groups.get(in.number(0, groups.size() - 1));
        return new TaskSpec(
                in.number(0, Integer.MAX_VALUE),
                in.text(),
                in.pairs(),
                in.flag() ? readListed(in) : new TaskTransfers.Inferred(in.texts(), in.texts(), in.texts(), in.texts()),
                profile);
    }

    static void write(FieldWriter out, TaskProfile profile) throws IOException {
        TaskNeeds needs = profile.needs();
        out.number(needs.shape().cpus());
        out.number(needs.shape().memory());
        out.number(needs.shape().gpus());
        out.list(needs.shape().uses().entrySet(), use -> {
            out.text(use.getKey());
            out.number(use.getValue());
        });
        out.number(needs.disk());
        out.number(needs.durationMillis());
        out.list(needs.requirements(), requirement -> {
            out.text(requirement.expression());
            out.text(requirement.because());
        });
        out.text(needs.rank());
        out.text(needs.shell().name());
        out.number(profile.timeoutMillis());
        out.number(profile.retries().orElse(-1));
        out.list(profile.hopeless(), status -> out.number(status));
        out.number(profile.checkpointCode());
        out.texts(profile.conditions());
        out.text(profile.engine());
        out.text(profile.image());
    }

    static TaskProfile readProfile(FieldReader in) throws IOException {
        var shape = new ResourceRequest(
                whole(in),
                in.number(),
                whole(in),
                in.list(() -> Map.entry(in.text(), whole(in))).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::max)));
        return new TaskProfile(
                new TaskNeeds(
                        shape,
                        in.number(),
                        in.number(),
                        in.list(() -> new TaskNeeds.Requirement(in.text(), in.text())),
                        in.text(),
                        in.constant(TaskShell.class)),
                in.number(),
                Optional.of(whole(in)).filter(retries -> retries >= 0),
                Set.copyOf(in.list(() -> whole(in))),
                whole(in),
                in.texts(),
                in.text(),
                in.text());
    }

    private static void write(FieldWriter out, TaskTransfers.Listed listed) throws IOException {
        out.text(listed.script());
        out.list(listed.sends(), send -> {
            out.text(send.from());
            out.text(send.to());
            out.flag(send.program());
        });
        out.list(listed.fetches(), fetch -> {
            out.text(fetch.from());
            out.text(fetch.to());
            out.text(fetch.when().name());
        });
        out.flag(listed.rest().isPresent());
        if (listed.rest().isPresent()) {
            out.text(listed.rest().get().to());
            out.flag(listed.rest().get().deep());
            out.text(listed.rest().get().when().name());
        }
        out.text(listed.log());
        out.texts(listed.checkpoint());
        out.text(listed.check());
        out.texts(WindowsCommandFields.of(listed.windows()));
    }

    private static TaskTransfers.Listed readListed(FieldReader in) throws IOException {
        return new TaskTransfers.Listed(
                in.text(),
                in.list(() -> new TaskTransfers.Send(in.jobPath(), in.jobPath(), in.flag())),
                in.list(() ->
                        new TaskTransfers.Fetch(in.jobPath(), in.jobPath(), in.constant(TaskTransfers.When.class))),
                in.flag()
                        ? Optional.of(
                                new TaskTransfers.Rest(in.jobPath(), in.flag(), in.constant(TaskTransfers.When.class)))
                        : Optional.empty(),
                in.jobPath(),
                in.texts(),
                in.text(),
                WindowsCommandFields.read(in.texts().iterator()));
    }

    /** The records check their own ranges. */
    private static int whole(FieldReader in) throws IOException {
        return in.number(Integer.MIN_VALUE, Integer.MAX_VALUE);
    }
}
