package org.favorgrid.broker.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.Lru;
import org.favorgrid.protocol.Memo;
import org.favorgrid.protocol.Needs;

/** What the compiled programs that a task brings need of a worker. */
final class Builds {
    private static final int MOST_LOOKED_AT = 16;
    private static final String OWN_ARCH = '"' + System.getProperty("os.arch").replace("amd64", "x86_64") + '"';

    private final HomeFolder home;
    private final Map<String, Optional<Needs.Requirement>> byPath = new Lru<>(4096);

    /** One wording for each requirement, or a thousand like programs would be a thousand kinds of task. */
    private final Map<String, Needs.Requirement> byExpression = new HashMap<>();

    private final Memo<Map.Entry<Profile, List<Needs.Requirement>>, Profile> combined =
            new Memo<>(both -> combine(both.getKey(), both.getValue()));

    Builds(HomeFolder home) {
        this.home = home;
    }

    Profile add(Profile described, TaskFiles files) {
        List<Needs.Requirement> found = new ArrayList<>(0);
        files.paths().programs().forEach(path -> of(path).ifPresent(found::add));
        int lookedAt = 0;
        for (Entry entry : files.inputs().entries()) {
            // One that the command does not name is there for a script to call.
            if (entry.kind() == Entry.Kind.FILE
                    && (entry.mode() & 0100) != 0
                    && !files.paths().named().contains(entry.path())
                    && lookedAt++ < MOST_LOOKED_AT) {
                of(files.origin().apply(entry.path())).filter(Builds::runsHere).ifPresent(found::add);
            }
        }
        return found.isEmpty() ? described : combined.apply(Map.entry(described, found));
    }

    /** One for another kind of machine is probably data. */
    private static boolean runsHere(Needs.Requirement requirement) {
        return requirement.expression().contains("\"linux\"")
                && requirement.expression().contains(OWN_ARCH);
    }

    private static Profile combine(Profile described, List<Needs.Requirement> found) {
        Needs all = described.needs();
        for (Needs.Requirement requirement : found.stream()
                .distinct()
                .limit(Needs.MOST_REQUIREMENTS - all.requirements().size())
                .toList()) {
            all = all.and(requirement);
        }
        return described.with(all);
    }

    private Optional<Needs.Requirement> of(String path) {
        return byPath.computeIfAbsent(
                path,
                key -> Binaries.requirement(path, home.real(path))
                        .map(found -> byExpression.computeIfAbsent(found.expression(), expression -> found)));
    }
}
