package org.favorgrid.client;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;

/** A job to run: its tasks, its folder and its options. It is immutable. */
public final class JobSpec {
    private interface Reader {
        JobSource read(Path folder, JobOptions options, JobListener listener) throws IOException;
    }

    private final Path folder;
    private final Reader reader;
    private final JobOptions options;

    private JobSpec(Path folder, Reader reader, JobOptions options) {
        this.folder = folder;
        this.reader = reader;
        this.options = options;
    }

    /**
     * One line of bash. With {@link RunOption#EACH} or {@link RunOption#TABLE}, it makes a task for each value.
     *
     * @param folder the job folder, in which tasks start and their files land
     */
    public static JobSpec ofCommand(Path folder, String command) {
        return new JobSpec(
                folder,
                (real, options, listener) -> JobSource.ofCommand(real, List.of(command), options, listener::note),
                JobOptions.NONE);
    }

    /**
     * A task for each command, numbered from 1 in this order.
     *
     * @param folder the job folder, in which tasks start and their files land
     * @param name tells this job from others in the same folder, so that running it again resumes it
     */
    public static JobSpec ofCommands(Path folder, String name, List<String> commands) {
        List<String> copy = List.copyOf(commands);
        return new JobSpec(
                        folder, (real, options, listener) -> JobSource.ofCommands(real, copy, options), JobOptions.NONE)
                .with(RunOption.NAME, name);
    }

    /** A task list, job.toml, HTCondor submit file or JDF, by its extension. The folder that holds the file is the job folder. */
    public static JobSpec ofFile(Path file) {
        return new JobSpec(
                file.toAbsolutePath().resolveSibling(""),
                (real, options, listener) -> JobSource.ofFile(real, file.toString(), Optional.empty(), options),
                JobOptions.NONE);
    }

    /** The same job with a flag on, such as {@link RunOption#LOCAL}. */
    public JobSpec with(RunOption flag) {
        if (flag.form != RunOption.Form.FLAG && flag.form != RunOption.Form.SHARE) {
            throw new IllegalArgumentException(flag + " needs a value");
        }
        return with(flag, "true");
    }

    /**
     * The same job with an option, whose value is written as on the command line. An option that can be repeated adds to its earlier
     * values. A relative path starts from the job folder.
     */
    public JobSpec with(RunOption option, String value) {
        if (option.isOfCommandLineOnly()) {
            throw new IllegalArgumentException(option + " is an option of the favor command alone");
        }
        if (option.form == RunOption.Form.FLAG && !value.matches("true|false")) {
            throw new IllegalArgumentException(option + " is either true or false");
        }
        return new JobSpec(
                folder, reader, options.with(option, OptionValue.of(option, value, folder.toAbsolutePath())));
    }

    JobSource source(JobListener listener) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new FavorException("the job folder " + folder + " does not exist. Make it, or name another.");
        }
        return reader.read(folder.toRealPath(), options, listener);
    }
}
