package org.favorgrid.broker.submission;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.SoftwareTable;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.broker.storage.SpooledFolder;
import org.favorgrid.jobspec.options.HaltRule;
import org.favorgrid.jobspec.options.TaskNumbers;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Limits;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.store.SoftwareCodec;

/** Writes and reads the request and the software of a {@link Submission}. */
final class RequestCodec {
    private static final int MAX_NAME_CHARS = 200;
    private static final int MAX_REPLICAS = 16;
    private static final int MAX_REQUEST_BYTES = 2 << 20;

    private RequestCodec() {}

    /** Of the user's environment it writes only HOME, by which commands may name their files. */
    static void write(FieldWriter out, JobRequest request) throws IOException {
        out.text(request.folder().toString());
        out.text(request.folderAlias());
        out.text(request.mode().name());
        out.text(request.home().toString());
        out.text(request.stateFolder().toString());
        out.text(request.source());
        out.text(request.name());
        out.pairs(request.environment());
        out.texts(new TreeSet<>(request.waived()));
        out.text(request.setup());
        out.text(request.start().name());
        out.number(request.maxRunning());
        SchedulingOptions scheduling = request.scheduling();
        out.number(scheduling.maxAttempts());
        out.flag(scheduling.copiesOutsideSandbox());
        out.flag(scheduling.plainReplicas());
        out.flag(scheduling.affinity());
        out.number(Double.doubleToLongBits(scheduling.verifyShare()));
        write(out, request.scope());
        out.flag(request.homeOnly());
        out.flag(request.inImage());
        out.text(request.usersEnvironment().getOrDefault("HOME", "/"));
        out.number(request.umask());
    }

    static JobRequest readRequest(FieldReader in, Path copy, Path software) throws IOException {
        in.allow(MAX_REQUEST_BYTES, "its options are larger than the limit of 2 MiB");
        Path folder = in.absolutePath();
        var request = new JobRequest(
                folder,
                in.absolutePath().toString(),
                in.constant(FolderAccess.Mode.class),
                in.absolutePath(),
                in.absolutePath(),
                in.text(),
                in.text(),
                new TreeMap<>(in.pairs()),
                Set.copyOf(in.texts()),
                in.text(),
                in.constant(JobRequest.Start.class),
                in.number(1, Integer.MAX_VALUE),
                new SchedulingOptions(
                        in.number(1, MAX_REPLICAS),
                        in.flag(),
                        in.flag(),
                        in.flag(),
                        Double.longBitsToDouble(in.number())),
                readScope(in),
                true,
                in.flag(),
                in.flag(),
                List.of(),
                Set.of(),
                false,
                Map.of("HOME", in.text()),
                in.number(0, 0777),
                new SpooledFolder(copy, folder, software));
        double share = request.scheduling().verifyShare();
        Require.that(share >= 0 && share <= 1, "the share to verify is out of range");
        Require.that(request.mode() != FolderAccess.Mode.IN_PLACE, "a lab cannot run a job in place");
        Require.that(
                request.name().length() <= MAX_NAME_CHARS
                        && Texts.brief(request.name(), MAX_NAME_CHARS).equals(request.name()),
                "the job's name is not one short line");
        Require.that(
                request.environment().keySet().stream().allMatch(name -> name.matches("[A-Za-z_][A-Za-z0-9_]*")),
                "a variable's name is not valid");
        return request;
    }

    private static void write(FieldWriter out, RunScope scope) throws IOException {
        out.text(scope.only().map(TaskNumbers::toString).orElse(""));
        out.flag(scope.onlyFailed());
        out.flag(scope.keepGoing());
        out.flag(scope.halt().isPresent());
        if (scope.halt().isPresent()) {
            HaltRule halt = scope.halt().get();
            out.flag(halt.killsRunning());
            out.text(halt.counted().name());
            out.number(Double.doubleToLongBits(halt.limit()));
            out.flag(halt.isPercentage());
        }
    }

    private static RunScope readScope(FieldReader in) throws IOException {
        return new RunScope(
                Optional.of(in.text()).filter(text -> !text.isEmpty()).map(TaskNumbers::parse),
                in.flag(),
                in.flag(),
                in.flag()
                        ? Optional.of(new HaltRule(
                                in.flag(),
                                in.constant(HaltRule.Counted.class),
                                Double.longBitsToDouble(in.number()),
                                in.flag()))
                        : Optional.empty());
    }

    static void write(FieldWriter out, SettledSoftware software) throws IOException {
        out.list(software.groups(), group -> {
            out.text(group.image());
            out.text(group.digest());
            out.list(new TreeSet<>(group.contents()), out::number);
            out.bytes(group.entry().forOwnLab().array());
            out.bytes(group.entry().forOtherLabs().array());
            out.text(group.entry().whyHomeOnly());
            out.texts(group.entry().withheld());
        });
        out.flag(software.homeOnly());
        out.text(software.ifUnshared());
    }

    static SettledSoftware readSoftware(FieldReader in) throws IOException {
        List<SettledSoftware.Group> groups = in.list(() -> new SettledSoftware.Group(
                in.text(),
                in.text(),
                Set.copyOf(in.list(in::number)),
                new SoftwareTable.Entry(description(in), description(in), in.text(), in.texts())));
        Require.that(groups.size() <= Limits.PARTS, "it has more than the limit of 256 images");
        return new SettledSoftware(groups, in.flag(), in.text());
    }

    private static Bytes description(FieldReader in) throws IOException {
        byte[] encoded = in.bytes();
        Require.that(encoded.length <= SoftwareCodec.MAX_BYTES, "the description of its software is too large");
        SoftwareCodec.decode(encoded);
        return new Bytes(encoded);
    }
}
