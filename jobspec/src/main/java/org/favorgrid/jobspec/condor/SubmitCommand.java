package org.favorgrid.jobspec.condor;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The HTCondor submit commands that FavorGrid supports. */
enum SubmitCommand {
    UNIVERSE,
    EXECUTABLE("cmd"),
    SHELL,
    ARGUMENTS("args"),
    ENVIRONMENT("env"),
    GETENV("get_env"),
    INITIALDIR("initial_dir", "iwd", "job_iwd"),
    INPUT("stdin"),
    OUTPUT("stdout"),
    ERROR("stderr"),
    LOG("userlog"),
    TRANSFER_EXECUTABLE,
    TRANSFER_INPUT_FILES,
    TRANSFER_OUTPUT_FILES,
    TRANSFER_OUTPUT_REMAPS,
    TRANSFER_CHECKPOINT_FILES,
    PRESERVE_RELATIVE_PATHS,
    SHOULD_TRANSFER_FILES,
    WHEN_TO_TRANSFER_OUTPUT,
    REQUEST_CPUS,
    REQUEST_GPUS,
    REQUEST_MEMORY,
    REQUEST_DISK,
    REQUIREMENTS,
    RANK("preferences"),
    CONCURRENCY_LIMITS,
    MAX_RETRIES,
    RETRY_UNTIL,
    SUCCESS_EXIT_CODE,
    CHECKPOINT_EXIT_CODE,
    ALLOWED_EXECUTE_DURATION,
    ALLOWED_JOB_DURATION,
    CONTAINER_IMAGE("my.containerimage"),
    DOCKER_IMAGE("my.dockerimage"),
    DOCKER_OVERRIDE_ENTRYPOINT,
    SINGULARITY_IMAGE("my.singularityimage", "my.apptainerimage"),
    CONTAINER_OS("my.containeros"),
    ON_EXIT_REMOVE("my.onexitremove"),
    ON_EXIT_HOLD("my.onexithold"),
    PERIODIC_REMOVE("my.periodicremove"),
    PERIODIC_HOLD("my.periodichold"),
    PERIODIC_RELEASE("my.periodicrelease");

    @SuppressWarnings("ImmutableEnumChecker") // Stream.toList is immutable.
    private final List<String> keys;

    SubmitCommand(String... others) {
        String own = name().toLowerCase(Locale.ROOT);
        String joined = own.replace("_", "");
        boolean isAttribute = own.startsWith("request") || own.equals("requirements") || own.equals("rank");
        keys = Stream.concat(Stream.of(isAttribute ? "my." + joined : own, own, joined), Stream.of(others))
                .distinct()
                .toList();
    }

    /** The macros that set it. The first that is set counts. */
    List<String> keys() {
        return keys;
    }
}
