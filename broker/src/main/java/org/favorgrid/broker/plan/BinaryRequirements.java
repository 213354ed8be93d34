package org.favorgrid.broker.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.LastResultCache;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.software.ImagePlatform;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.binary.BinaryPlatform;

/** Adds to a task's profile the operating system, processor and glibc that its compiled programs need. */
final class BinaryRequirements {
    private static final int MAX_LOOKED_AT = 16;
    private static final String OWN_ARCH = '"' + System.getProperty("os.arch").replace("amd64", "x86_64") + '"';

    private final JobFolderResolver resolver;
    private final Map<String, Optional<TaskNeeds.Requirement>> byPath = new LruMap<>(4096);

    /** One wording for each requirement, or a thousand like programs would be a thousand kinds of task. */
    private final Map<String, TaskNeeds.Requirement> byExpression = new HashMap<>();

    private final LastResultCache<Map.Entry<TaskProfile, List<TaskNeeds.Requirement>>, TaskProfile> combined =
            new LastResultCache<>(both -> combine(both.getKey(), both.getValue()));

    BinaryRequirements(JobFolderResolver resolver) {
        this.resolver = resolver;
    }

    TaskProfile add(TaskProfile described, TaskFiles files) {
        List<TaskNeeds.Requirement> found = new ArrayList<>(0);
        files.paths().programs().forEach(path -> of(path).ifPresent(found::add));
        int lookedAt = 0;
        for (ManifestEntry entry : described.shell().runsOnWindows()
                ? List.<ManifestEntry>of()
                : files.inputs().entries()) {
            // One that the command does not name is there for a script to call.
            if (entry.kind() == ManifestEntry.Kind.FILE
                    && (entry.mode() & 0100) != 0
                    && !files.paths().named().contains(entry.path())
                    && lookedAt++ < MAX_LOOKED_AT) {
                of(files.origin().apply(entry.path()))
                        .filter(BinaryRequirements::runsHere)
                        .ifPresent(found::add);
            }
        }
        return found.isEmpty() ? described : combined.apply(Map.entry(described, found));
    }

    /** Whether a binary would run on this machine. One that would not is probably data. */
    private static boolean runsHere(TaskNeeds.Requirement requirement) {
        return requirement.expression().contains("\"linux\"")
                && requirement.expression().contains(OWN_ARCH);
    }

    private static TaskProfile combine(TaskProfile described, List<TaskNeeds.Requirement> found) {
        TaskNeeds all = described.needs();
        for (TaskNeeds.Requirement requirement : found.stream()
                .distinct()
                .map(each -> described.image().isEmpty() ? each : ImagePlatform.of(each))
                .limit(TaskNeeds.MAX_REQUIREMENTS - all.requirements().size())
                .toList()) {
            all = all.and(requirement);
        }
        return described.with(all);
    }

    private Optional<TaskNeeds.Requirement> of(String path) {
        return byPath.computeIfAbsent(
                path,
                key -> BinaryPlatform.requirement(path, resolver.real(path))
                        .map(found -> byExpression.computeIfAbsent(found.expression(), expression -> found)));
    }
}
