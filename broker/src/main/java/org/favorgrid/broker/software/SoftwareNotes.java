package org.favorgrid.broker.software;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.protocol.Blob;
import org.favorgrid.software.PackedSoftware;

/** Tells the user, as a job starts, what travels and what stays in their own lab. */
final class SoftwareNotes {
    private static final int MAX_LISTED = 6;
    private static final int MAX_OPTIONS = 20;
    private static final int DIGEST_CHARS = "sha256:".length() + 12;

    private SoftwareNotes() {}

    /** Whole sentences, one for each line. There are none if nothing travels. */
    static List<String> of(JobRequest request, Collection<GroupSoftware> groups) {
        boolean mayLeave = request.reach() == JobReach.ANY_LAB;
        Set<String> travels = new LinkedHashSet<>();
        Set<String> stays = new LinkedHashSet<>();
        Set<String> keepingHome = new LinkedHashSet<>();
        for (GroupSoftware group : groups) {
            if (!group.reference().isEmpty()) {
                (mayLeave && group.imageStaysHome() ? stays : travels).add(describeImage(group));
            }
            group.packed().items().stream()
                    .sorted(Comparator.comparingLong(PackedSoftware.Item::bytes).reversed())
                    .forEach(item -> (mayLeave && item.reach() != PackedSoftware.Reach.ALL_LABS ? stays : travels)
                            .add(describe(item)));
            keepingHome.addAll(mayLeave ? group.keepingHome() : List.of());
        }
        List<String> lines = new ArrayList<>();
        if (!travels.isEmpty()) {
            lines.add((request.onGrid() ? "Software that travels: " : "Tasks run with ") + list(travels) + ".");
        }
        if (!stays.isEmpty()) {
            lines.add("For your own lab only: " + list(stays) + ".");
        }
        if (!keepingHome.isEmpty()) {
            lines.add(
                    "The tasks that need it stay in your lab. For other labs to run them, add " + options(keepingHome));
        }
        return lines.stream().map(Texts::printable).toList();
    }

    /** The options that send these paths or images to all labs. */
    static String options(Collection<String> names) {
        return names.stream()
                .limit(MAX_OPTIONS)
                .map(name -> "--software " + Texts.quoted(name))
                .collect(Collectors.joining(" "));
    }

    private static String describe(PackedSoftware.Item item) {
        if (item.files() == 0) {
            return item.kind() + " " + item.path();
        }
        return "%s %s (%s%s)"
                .formatted(
                        item.kind(),
                        item.path(),
                        item.files() > 1 ? Texts.count(item.files(), "file") + ", " : "",
                        Texts.bytes(item.bytes()));
    }

    private static String describeImage(GroupSoftware group) {
        return "the image " + group.reference()
                + group.image()
                        .map(image -> " (%s, %s%s)"
                                .formatted(
                                        StringUtils.left(image.digest(), DIGEST_CHARS),
                                        Texts.bytes(image.software().image().stream()
                                                .mapToLong(Blob::size)
                                                .sum()),
                                        group.imageStaysHome() ? ", pulled with your credentials" : ""))
                        .orElse(" (not pulled in a dry run)");
    }

    private static String list(Collection<String> items) {
        return items.stream().limit(MAX_LISTED).collect(Collectors.joining("; "))
                + (items.size() > MAX_LISTED ? "; and " + (items.size() - MAX_LISTED) + " more" : "");
    }
}
