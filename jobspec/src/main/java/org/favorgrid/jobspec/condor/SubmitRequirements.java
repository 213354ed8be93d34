package org.favorgrid.jobspec.condor;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;

/** Builds a task's profile from a submit file's requests, requirements, retries and time limits. */
final class SubmitRequirements {
    private static final int MAX_DEPTH = 16;

    /** HTCondor's, for a job that says when to stop trying but not how often to try. */
    private static final int IMPLIED_RETRIES = 2;

    private static final Pattern SIZE =
            Pattern.compile("(?i)([0-9]{1,18}(?:\\.[0-9]{0,18})?|\\.[0-9]{1,18})\\s*+(?:([kmgt])(?:i?b)?)?");
    private static final Pattern USE = Pattern.compile("([^:]++)(?::([0-9]{1,9}))?");

    private final SubmitCommandLookup job;
    private final UnsupportedCommandCheck unsupported;
    private final SubmitWarnings notes;
    private final Map<String, Optional<Expression>> attributes = new HashMap<>();
    private final Map<JobPolicyExpressions, JobPolicyExpressions.Effect> policies;
    private int depth;

    SubmitRequirements(
            SubmitCommandLookup job,
            UnsupportedCommandCheck unsupported,
            SubmitWarnings notes,
            Map<JobPolicyExpressions, JobPolicyExpressions.Effect> policies) {
        this.policies = policies;
        this.job = job;
        this.unsupported = unsupported;
        this.notes = notes;
    }

    TaskProfile profile(String image) {
        var shape = new ResourceRequest(
                (int) Math.max(1, request(SubmitCommand.REQUEST_CPUS, 0, Limits.SLOTS_PER_WORKER)),
                request(SubmitCommand.REQUEST_MEMORY, 20, Limits.CAPACITY_BYTES >> 20) << 20,
                (int) request(SubmitCommand.REQUEST_GPUS, 0, ResourceRequest.MAX_GPUS),
                job.read(SubmitCommand.CONCURRENCY_LIMITS, SubmitRequirements::uses)
                        .orElse(Map.of()));
        var needs = new TaskNeeds(
                shape,
                request(SubmitCommand.REQUEST_DISK, 10, Limits.CAPACITY_BYTES >> 10) << 10,
                0,
                job.read(
                                SubmitCommand.REQUIREMENTS,
                                text -> List.of(
                                        new TaskNeeds.Requirement(bound(text).toString(), "")))
                        .orElse(List.of()),
                job.read(SubmitCommand.RANK, text -> bound(text).toString()).orElse(""));
        // Some pools start a container of that system. A worker that runs it does as well.
        Optional<TaskNeeds.Requirement> system = job.read(
                SubmitCommand.CONTAINER_OS,
                text -> new TaskNeeds.Requirement(
                        "OpSysAndVer == " + bound(text), "+ContainerOS asks for that system"));
        int success = successCode(job);
        JobPolicyExpressions.Effect policy = policy(success);
        long seconds = Stream.concat(
                        Stream.of(policy.seconds()),
                        Stream.of(SubmitCommand.ALLOWED_EXECUTE_DURATION, SubmitCommand.ALLOWED_JOB_DURATION)
                                .flatMap(command -> job
                                        .read(
                                                command,
                                                text -> SubmitValues.whole(text, 1, JobPolicyExpressions.MAX_SECONDS))
                                        .stream()))
                .filter(limit -> limit > 0)
                .min(Comparator.naturalOrder())
                .orElse(0L);
        return new TaskProfile(
                system.map(needs::and).orElse(needs),
                seconds * 1000,
                Optional.of(policy.retries()),
                policy.hopeless().stream()
                        .map(status -> reported(status, success))
                        .collect(Collectors.toSet()),
                job.read(SubmitCommand.CHECKPOINT_EXIT_CODE, text -> checkpointCode(text, success))
                        .orElse(0),
                List.of(),
                "",
                image);
    }

    private JobPolicyExpressions.Effect policy(int success) {
        boolean implied = job.get(SubmitCommand.RETRY_UNTIL).isPresent()
                || job.get(SubmitCommand.SUCCESS_EXIT_CODE).isPresent();
        Optional<Integer> retries = job.read(
                        SubmitCommand.MAX_RETRIES, text -> (int) SubmitValues.whole(text, 0, TaskProfile.MAX_RETRIES))
                .or(() -> implied ? Optional.of(IMPLIED_RETRIES) : Optional.empty());
        Set<Integer> hopeless = job.read(SubmitCommand.RETRY_UNTIL, text -> hopeless(text, success))
                .orElse(Set.of());
        Map<SubmitCommand, Expression> rules = new EnumMap<>(SubmitCommand.class);
        for (SubmitCommand command : JobPolicyExpressions.COMMANDS) {
            // Nothing but the job's own policy holds a job here, so without one there is nothing to release.
            if (command != SubmitCommand.PERIODIC_RELEASE
                    || rules.containsKey(SubmitCommand.ON_EXIT_HOLD)
                    || rules.containsKey(SubmitCommand.PERIODIC_HOLD)) {
                job.read(command, text -> JobPolicyExpressions.checked(bound(text)))
                        .ifPresent(rule -> rules.put(command, rule));
            }
        }
        if (rules.isEmpty()) {
            return new JobPolicyExpressions.Effect(retries.orElse(0), hopeless, 0, false);
        }
        List<MacroDefinition> definitions = rules.keySet().stream()
                .map(command -> job.get(command).orElseThrow())
                .toList();
        String names = definitions.stream().map(MacroDefinition::name).collect(Collectors.joining(", "));
        SourceLocation location = definitions.get(0).location();
        JobPolicyExpressions.Effect effect = location.blame(
                names,
                () -> policies.computeIfAbsent(
                        new JobPolicyExpressions(rules, success, retries, hopeless), JobPolicyExpressions::effect));
        if (effect.endless()) {
            notes.add(SubmitWarnings.Kind.ENDLESS_RETRIES, location, names);
        }
        return effect;
    }

    static int successCode(SubmitCommandLookup job) {
        return job.read(SubmitCommand.SUCCESS_EXIT_CODE, text -> (int) SubmitValues.whole(text, 0, 255))
                .orElse(0);
    }

    /** The script swaps the success code with zero. */
    private static int reported(int status, int success) {
        return status == success ? 0 : status == 0 ? success : status;
    }

    private static int checkpointCode(String text, int success) {
        int code = reported((int) SubmitValues.whole(text, 0, 255), success);
        Require.that(code != 0, "that status means success. Choose another, such as 85");
        return code;
    }

    private Set<Integer> hopeless(String text, int success) {
        Expression until = bound(text.matches("[0-9]+") ? "ExitCode == " + text : text);
        Set<Integer> hopeless = new TreeSet<>();
        for (int status = 0; status <= 255; status++) {
            Optional<Expression> code = Optional.of(Expression.parse(Integer.toString(status)));
            Expression known = until.bind(name -> {
                Require.that(name.equals("exitcode"), "it can depend on ExitCode alone, and not on " + name);
                return code;
            });
            Require.that(known.attributes().isEmpty() && !known.readsTheTime(), "it can depend on ExitCode alone");
            if (status != success && known.evaluate(Attributes.NONE, 0).isTrue()) {
                hopeless.add(status);
            }
        }
        return hopeless;
    }

    private static Map<String, Integer> uses(String text) {
        Map<String, Integer> uses = new TreeMap<>();
        for (String limit : StringUtils.split(text.toLowerCase(Locale.ROOT), ", \t")) {
            Matcher use = USE.matcher(limit);
            Require.that(
                    use.matches(),
                    SubmitValues.complaint(limit, "a name with a whole number of units, as in licence:2"));
            uses.merge(use.group(1), use.group(2) == null ? 1 : Integer.parseInt(use.group(2)), Integer::sum);
        }
        return new ResourceRequest(1, 0, 0, uses).uses();
    }

    /** In units of so many bits, rounded up; zero if it is not set. Only a request with bits takes a suffix. */
    private long request(SubmitCommand command, int unitBits, long most) {
        return job.get(command)
                .map(definition -> definition.read(text -> {
                    Matcher size = SIZE.matcher(text);
                    BigDecimal units = unitBits > 0 && size.matches() && size.group(2) != null
                            ? new BigDecimal(size.group(1))
                                    .multiply(BigDecimal.valueOf(1L
                                            << (10
                                                    + 10
                                                            * "kmgt"
                                                                    .indexOf(size.group(2)
                                                                            .toLowerCase(Locale.ROOT)))))
                                    .divide(BigDecimal.valueOf(1L << unitBits), 0, RoundingMode.CEILING)
                            : computed(definition, unitBits > 0 ? "a size such as 512MB or 2GB" : "a number");
                    Require.that(
                            units.signum() >= 0 && units.compareTo(BigDecimal.valueOf(most)) <= 0,
                            SubmitValues.complaint(
                                    text, unitBits > 0 ? "a size from 0 to 1000TB" : "a number from 0 to " + most));
                    return units.longValue();
                }))
                .orElse(0L);
    }

    private BigDecimal computed(MacroDefinition request, String wanted) {
        Expression expression;
        try {
            expression = Expression.parse(request.text());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(SubmitValues.complaint(request.text(), wanted), e);
        }
        expression = bound(expression);
        OptionalDouble number = request.text().equalsIgnoreCase("undefined")
                ? OptionalDouble.of(0)
                : expression.evaluate(Attributes.NONE, 0).number();
        Require.that(
                number.isPresent(),
                SubmitValues.complaint(
                        request.text(), wanted + ", or an expression that is one before any worker is chosen"));
        if (!expression.attributes().isEmpty()) {
            notes.add(SubmitWarnings.Kind.FIXED_REQUEST, request.location(), request.name());
        }
        return BigDecimal.valueOf(Math.ceil(number.getAsDouble()));
    }

    private Expression bound(String text) {
        return bound(Expression.parse(text));
    }

    private Expression bound(Expression expression) {
        Require.that(
                ++depth <= MAX_DEPTH,
                "attributes are nested deeper than the limit of 16 levels. Check that none refers to itself");
        Expression bound = expression.bind(name -> {
            if (!attributes.containsKey(name)) {
                attributes.put(name, attribute(name));
            }
            return requireNonNull(attributes.get(name));
        });
        depth--;
        return bound;
    }

    /** One of the job's own, by its name in lower case. */
    private Optional<Expression> attribute(String name) {
        unsupported.noteRead("my." + name);
        Optional<String> builtIn = switch (name) {
            case "requestcpus" ->
                Optional.of("" + Math.max(1, request(SubmitCommand.REQUEST_CPUS, 0, Limits.SLOTS_PER_WORKER)));
            case "requestgpus" -> Optional.of("" + request(SubmitCommand.REQUEST_GPUS, 0, ResourceRequest.MAX_GPUS));
            case "requestmemory" ->
                Optional.of("" + request(SubmitCommand.REQUEST_MEMORY, 20, Limits.CAPACITY_BYTES >> 20));
            case "requestdisk" ->
                Optional.of("" + request(SubmitCommand.REQUEST_DISK, 10, Limits.CAPACITY_BYTES >> 10));
            case "procid", "clusterid" -> job.macro(name).map(MacroDefinition::text);
            case "currenttime" -> Optional.of("time()");
            // An image needs none of them here, and goes only to workers that can run it.
            case "hasdocker", "hascontainer", "hassingularity", "has_singularity", "hasapptainer" ->
                Optional.of("true").filter(unused -> SubmitImage.isNamed(job));
            default -> Optional.empty();
        };
        return builtIn.map(Expression::parse)
                .or(() -> job.macro("my." + name).map(definition -> definition.read(this::bound)));
    }
}
