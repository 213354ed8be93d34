package org.favorgrid.jobspec.condor;

import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Spelling;

/**
 * Finds the names in a submit file that are unsupported commands, or typos for supported ones. That takes a check of
 * its own, because any name is valid as a macro.
 */
final class UnsupportedCommandCheck {
    private static final Set<String> SUPPORTED = Arrays.stream(SubmitCommand.values())
            .flatMap(command -> command.keys().stream())
            .collect(Collectors.toSet());
    private static final List<String> SPELLINGS = Arrays.stream(SubmitCommand.values())
            .map(command -> command.name().toLowerCase(Locale.ROOT))
            .toList();

    private record Refusal(Pattern keys, String causeAndRemedy) {
        Refusal(String keys, String causeAndRemedy) {
            this(Pattern.compile(keys), causeAndRemedy);
        }
    }

    /** All patterns are for keys without their underscores, since HTCondor takes most commands both ways. */
    private static final List<Refusal> REFUSALS = List.of(
            new Refusal(
                    "my\\.(\\w*(singularity|apptainer|container|docker)image\\w*|wantos)",
                    "only its own pool knows this way to ask for a container. Name the image with container_image"),
            new Refusal(
                    "containertargetdir",
                    "a task's folder cannot be moved within its container. Remove it, and use relative paths or $_CONDOR_SCRATCH_DIR"),
            new Refusal(
                    "containerservicenames|dockernetworktype",
                    "a container has the network that its worker allows, and no ports. Remove it"),
            new Refusal("machinecount|nodecount", "a task runs on one machine. Ask for its cores with request_cpus"),
            new Refusal(
                    "requiregpus|gpus(minimum|maximum)(capability|memory|runtime)|requestgpus?memory|cudaversion",
                    "GPUs are counted, but not told apart. Choose workers with requirements"),
            new Refusal(
                    "outputdestination|outputdirectory|checkpointdestination|transferplugins|publicinputfiles|remoteinitialdir",
                    "this way to move files is not supported. Use transfer_input_files, transfer_output_remaps and initialdir"),
            new Refusal(
                    "hold|periodicvacate|deferraltime|cron(minute|hour|dayofmonth|month|dayofweek)|noopjob",
                    "holding, skipping and timing jobs are not supported. Remove it, and run the job when it is due"),
            new Refusal(
                    "x509userproxy|usex509userproxy|usescitokens?|scitokensfile|useoauthservices|sendcredential|runasowner|aws(accesskeyid|secretaccesskey)file|(dont)?encrypt(input|output)files|encryptexecutedirectory",
                    "credentials and encrypted folders are not supported. Remove it"),
            new Refusal(
                    "retryrequest(memory|disk)(max|increase)?",
                    "a request does not grow on a retry. Ask for the most at once"),
            new Refusal(
                    "concurrencylimitsexpr|arguments2|environment2|gridresource|jarfiles|javavmarg(ument)?s|vmtype|tooldaemoncmd|wantioproxy|appendfiles|manifest|my\\.(pre|post)cmd",
                    "this command is not supported. Remove it"),
            new Refusal(
                    "my\\.(cmd|args|arguments|env|environment|iwd|in|out|err|transfer(input|output|outputremaps|executable|checkpoint)|concurrencylimits|jobmaxretries|successcheckpointexitcode)",
                    "HTCondor's own attributes cannot be set directly. Use the submit command that sets it"));

    private static final Pattern STREAM_STAYS = Pattern.compile("transfer(input|output|error)");
    private static final Pattern POLICY = Pattern.compile(
            "(periodic|onexit)(hold|release|remove|vacate)(reason|subcode)|notification|notifyuser|emailattributes"
                    + "|prio(rity)?|niceuser|accountinggroup(user)?|stream(input|output|error)|max(idle|materialize)|materializemaxidle|leaveinqueue"
                    + "|(remove|hold)?killsig(timeout)?|jobmaxvacatetime|maxjobretirementtime|wantgracefulremoval|jobleaseduration|nextjobstartdelay"
                    + "|keepclaimidle|loadprofile|coresize|stacksize|imagesize|maxtransfer(input|output)mb|jobmachineattrs(historylength)?"
                    + "|jobadinformationattrs|logxml|copytospool|dockerpullpolicy|eraseoutputanderroronrestart");
    private static final Pattern WITHOUT_EFFECT = Pattern.compile(
            "(my\\.)?(job)?batchname|description|skipfilechecks|submiteventnotes|transfercontainer|dockersendcredentials");

    /** Finds the names that a macro reference, a function or a condition may mean. A last $ makes one a prefix. */
    private static final Pattern MENTION =
            Pattern.compile("(?im)(?:\\$[a-z_]*+\\(|,|\\bdefined\\s)[ \\t]*+(?=([\\w.]*+\\$?))");

    /** Past this, every name counts as mentioned. */
    private static final int MAX_MENTIONED_CHARS = 1 << 20;

    private long mentionedChars;
    private final Set<String> mentioned = new HashSet<>();
    private final Set<String> prefixes = new HashSet<>();
    private final Map<String, MacroDefinition> attributes = new LinkedHashMap<>();
    private final Set<String> attributesRead = new HashSet<>();
    private final Map<String, MacroDefinition> unknown = new LinkedHashMap<>();
    private final SubmitWarnings notes;

    UnsupportedCommandCheck(SubmitWarnings notes) {
        this.notes = notes;
    }

    static boolean isUnsupported(String key) {
        return REFUSALS.stream()
                .anyMatch(
                        refusal -> refusal.keys().matcher(key.replace("_", "")).matches());
    }

    void noteMentions(String text) {
        for (Matcher mention = MENTION.matcher(text); mention.find(); ) {
            String name = Macros.key(mention.group(1));
            mentionedChars += mentioned.contains(name) ? 0 : name.length();
            if (mentionedChars > MAX_MENTIONED_CHARS) {
                prefixes.add("");
            } else if (!name.endsWith("$")) {
                mentioned.add(name);
            } else if (!mention.group().startsWith(",")) {
                prefixes.add(name.substring(0, name.length() - 1));
            }
        }
    }

    /** An expression has read this attribute of the job, so it has had its effect. */
    void noteRead(String key) {
        attributesRead.add(key);
    }

    /** Looks at a macro that is in force for a job. */
    void check(String key, Macros macros) {
        Optional<MacroDefinition> written = macros.written(key);
        if (written.isEmpty() || SUPPORTED.contains(key)) {
            return;
        }
        MacroDefinition definition = written.get();
        String joined = key.replace("_", "");
        for (Refusal refusal : REFUSALS) {
            if (refusal.keys().matcher(joined).matches()) {
                if (macros.expanded(key)
                        .filter(value -> !value.text().equalsIgnoreCase("false"))
                        .isPresent()) {
                    throw definition.problem(refusal.causeAndRemedy());
                }
                return;
            }
        }
        if (STREAM_STAYS.matcher(joined).matches()) {
            if (!macros.expanded(key)
                    .map(value -> value.text().equalsIgnoreCase("true"))
                    .orElse(true)) {
                throw definition.problem(
                        "only true is supported: a stream cannot stay on the worker. To list files, write " + key
                                + "_files");
            }

        } else if (POLICY.matcher(joined).matches()) {
            notes.add(SubmitWarnings.Kind.POLICY, definition.location(), definition.name());
        } else if (!WITHOUT_EFFECT.matcher(joined).matches() && !isMentioned(key)) {
            if (key.startsWith("my.")) {
                attributes.putIfAbsent(key, definition);
            } else {
                refuseTypo(key, definition);
                unknown.putIfAbsent(key, definition);
            }
        }
    }

    /** Call it once every job is read. */
    void noteTheUnused() {
        attributes.forEach((key, definition) -> {
            if (!attributesRead.contains(key)) {
                notes.add(SubmitWarnings.Kind.POLICY, definition.location(), definition.name());
            }
        });
        unknown.values()
                .forEach(definition -> notes.add(SubmitWarnings.Kind.UNUSED, definition.location(), definition.name()));
    }

    private boolean isMentioned(String key) {
        return mentioned.contains(key) || prefixes.stream().anyMatch(key::startsWith);
    }

    private static void refuseTypo(String key, MacroDefinition definition) {
        String hint = Spelling.hint(key, SPELLINGS);
        if (!hint.isEmpty()) {
            throw definition
                    .location()
                    .problem(definition.name() + " is no submit command, and is never used as a macro" + hint);
        }
        if (key.startsWith("request_")) {
            throw definition.problem(
                    "only cpus, gpus, memory and disk can be requested. For a counted resource, use concurrency_limits");
        }
    }
}
