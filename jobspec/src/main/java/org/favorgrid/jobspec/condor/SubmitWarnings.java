package org.favorgrid.jobspec.condor;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;

/**
 * Collects warnings about a submit file. Each kind is given once, at the first line that shows it, and names the first
 * few cases.
 */
final class SubmitWarnings {
    private static final int MAX_NAMED = 8;

    enum Kind {
        NO_EVENT_LOG("no event log is written to %s; `favor status` tells what became of each task"),
        POLICY("ignored, as policy for an HTCondor pool: %s"),
        ENDLESS_RETRIES("%s would try a failing job for ever; here it gets 100 retries, or as many as --retries says"),
        UNUSED("no submit command, and never used as a macro: %s"),
        UNSET("not set, and so empty: %s"),
        UNSET_VARIABLE("not in your environment, and so the word UNDEFINED: %s"),
        ODD_ITEM("an item is taken as it stands, also with an empty value, quotes, a last comma or a first #: %s"),
        TOO_LATE("no queue statement follows, so this has no effect: %s"),
        REPLACED("shell takes the place of %s"),
        WHOLE_ENVIRONMENT(
                "%s gives your whole environment, with any secrets, to each worker that runs a task, so no other lab gets the job; to give less, name the variables, as in getenv = PATH, LANG"),
        NO_SHARED_FILES(
                "%s cannot be: workers share no files with you. A task gets the files that are listed or that its arguments name, and all that it writes in its folder comes back"),
        DOWNLOAD("each task downloads %s; on a grid, that needs --home-only and workers started with --allow-network"),
        FIXED_REQUEST("%s is worked out once, and does not grow from one attempt to the next"),
        IDLE_REMAP("transfer_output_remaps renames %s, but nothing comes back under that name"),
        NO_ENTRYPOINT(
                "if %s has an ENTRYPOINT, it is not used: the executable runs by itself, as with docker_override_entrypoint = true"),
        WARNING("%s");

        private final String clause;

        Kind(String clause) {
            this.clause = clause;
        }
    }

    private record Note(SourceLocation location, Set<String> cases) {}

    private final Map<Kind, Note> notes = new EnumMap<>(Kind.class);

    void add(Kind kind, SourceLocation location, String what) {
        Set<String> cases = notes.computeIfAbsent(kind, unused -> new Note(location, new LinkedHashSet<>()))
                .cases();
        if (cases.size() <= MAX_NAMED && (kind != Kind.NO_EVENT_LOG || cases.isEmpty())) {
            cases.add(Texts.brief(what, 200));
        }
    }

    List<String> all() {
        List<String> all = new ArrayList<>();
        notes.forEach((kind, note) -> {
            String named = note.cases().stream().limit(MAX_NAMED).collect(Collectors.joining(", "));
            all.add(note.location() + ": "
                    + kind.clause.replace("%s", named + (note.cases().size() > MAX_NAMED ? " and more" : "")));
        });
        return all;
    }
}
