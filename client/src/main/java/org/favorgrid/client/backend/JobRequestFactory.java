package org.favorgrid.client.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.broker.storage.UsersFolder;
import org.favorgrid.jobspec.options.HaltRule;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.jobspec.options.ShellOption;
import org.favorgrid.jobspec.options.TaskNumbers;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Limits;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.UserEnvironment;

/** Checks the options that hold for a whole job, and makes the request that its broker is given. It is not part of the API. */
public final class JobRequestFactory {
    private static final int MAX_REPLICAS = 16;
    private static final int MAX_VARIABLES = 1000;
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private JobRequestFactory() {}

    public static JobRequest of(JobSource source, FavorHome home) throws IOException {
        JobOptions settings = source.settings();
        String name = settings.text(RunOption.NAME);
        settings.require(
                RunOption.NAME, Texts.brief(name, 100).equals(name), "a name is one line of at most 100 characters");
        String setup = settings.text(RunOption.SETUP);
        settings.require(
                RunOption.SETUP,
                setup.getBytes(UTF_8).length <= Limits.COMMAND_BYTES,
                "it is longer than the limit of 100 KiB. Move it into a script, and source that");
        FolderAccess.Mode mode = mode(source);
        boolean onGrid = !settings.isOn(RunOption.LOCAL) && mode != FolderAccess.Mode.IN_PLACE && home.hasJoined();
        Map<String, String> usersOwn = UserEnvironment.get();
        Path usersHome = usersHome(usersOwn);
        List<OptionValue> software = settings.all(RunOption.SOFTWARE).stream()
                .filter(given -> !given.text().equals("none"))
                .toList();
        return new JobRequest(
                source.folder(),
                alias(source.folder(), usersOwn),
                mode,
                usersHome,
                home.root(),
                source.identity(),
                source.jobName(),
                variables(settings, usersOwn),
                waived(settings),
                setup,
                start(settings),
                maxRunning(settings, onGrid),
                scheduling(settings, onGrid),
                scope(settings),
                onGrid,
                settings.isOn(RunOption.HOME_ONLY),
                !settings.text(RunOption.IMAGE).isEmpty(),
                software.stream()
                        .map(given -> softwarePath(given, usersHome))
                        .filter(Files::exists)
                        .distinct()
                        .toList(),
                sharedImages(source, software, usersHome),
                software.size() == settings.all(RunOption.SOFTWARE).size(),
                usersOwn,
                UserEnvironment.umask(),
                new UsersFolder(source.folder(), home.root()));
    }

    private static FolderAccess.Mode mode(JobSource source) {
        JobOptions settings = source.settings();
        if (settings.isOn(RunOption.IN_PLACE)) {
            settings.require(
                    RunOption.ONLY_INPUTS,
                    !settings.isOn(RunOption.ONLY_INPUTS),
                    "in place, tasks see the whole folder. Drop --only-inputs or --in-place");
            return FolderAccess.Mode.IN_PLACE;
        }
        return source.listsFiles()
                ? FolderAccess.Mode.LISTED
                : settings.isOn(RunOption.ONLY_INPUTS)
                                || !ShellOption.of(settings).runsOnLinux()
                        ? FolderAccess.Mode.ONLY_NAMED
                        : FolderAccess.Mode.WHOLE;
    }

    /** Returns the real path of the home folder of the user who has this environment. */
    public static Path usersHome(Map<String, String> usersOwn) throws IOException {
        Path home = Path.of(usersOwn.getOrDefault("HOME", ""));
        home = home.isAbsolute() ? home : Path.of("/").resolve(System.getProperty("user.home"));
        return Files.isDirectory(home) ? home.toRealPath() : home.normalize();
    }

    private static Path softwarePath(OptionValue given, Path home) {
        given.require(!given.text().isEmpty(), "it is empty. Give a path, or none");
        return given.read(text -> (text.startsWith("~/")
                        ? home.resolve(text.substring(2))
                        : given.base().resolve(text))
                .toAbsolutePath()
                .normalize());
    }

    /** The values of {@code --software} that are no paths. Only planning tells which images a submit file has. */
    private static Set<String> sharedImages(JobSource source, List<OptionValue> software, Path home) {
        Set<String> images = new HashSet<>();
        for (OptionValue given : software) {
            if (!Files.exists(softwarePath(given, home))) {
                given.require(
                        source.listsFiles()
                                || source.settings().one(RunOption.IMAGE).isPresent(),
                        "there is no such file or folder. Give the path of an environment, a folder or a program");
                images.add(given.text());
            }
        }
        return images;
    }

    private static Set<String> waived(JobOptions settings) {
        for (OptionValue name : settings.all(RunOption.NO_ENV)) {
            name.require(
                    VARIABLE.matcher(name.text()).matches(),
                    "a variable's name is letters, digits and _. Give one name for each --no-env");
        }
        return Set.copyOf(settings.texts(RunOption.NO_ENV));
    }

    /** The job folder's path as the user's shell shows it, which may lead through links. */
    private static String alias(Path folder, Map<String, String> usersOwn) throws IOException {
        Path alias = Path.of(usersOwn.getOrDefault("PWD", folder.toString()))
                .resolve(Path.of("").toRealPath().relativize(folder))
                .normalize();
        return (alias.isAbsolute() && Files.isDirectory(alias) && Files.isSameFile(alias, folder) ? alias : folder)
                .toString();
    }

    private static JobRequest.Start start(JobOptions settings) {
        if (settings.isOn(RunOption.FRESH)) {
            settings.require(
                    RunOption.FRESH, !settings.isOn(RunOption.RESUME), "it contradicts --resume. Give one of them");
            return JobRequest.Start.FRESH;
        }
        return settings.isOn(RunOption.RESUME) ? JobRequest.Start.RESUME : JobRequest.Start.AS_LEFT;
    }

    private static RunScope scope(JobOptions settings) {
        settings.require(
                RunOption.ONLY_FAILED,
                !settings.isOn(RunOption.ONLY_FAILED) || !settings.isOn(RunOption.FRESH),
                "--fresh forgets which tasks have failed. Give one of them");
        return new RunScope(
                settings.one(RunOption.ONLY).map(given -> given.read(TaskNumbers::parse)),
                settings.isOn(RunOption.ONLY_FAILED),
                settings.isOn(RunOption.KEEP_GOING),
                settings.one(RunOption.HALT).map(given -> given.read(HaltRule::parse)));
    }

    private static int maxRunning(JobOptions settings, boolean onGrid) {
        int most = onGrid ? Integer.MAX_VALUE : Limits.SLOTS_PER_WORKER;
        return settings.one(RunOption.JOBS)
                .map(given -> given.whole(1, most))
                .orElse(onGrid ? most : Math.min(most, Runtime.getRuntime().availableProcessors()));
    }

    private static SchedulingOptions scheduling(JobOptions settings, boolean onGrid) {
        double share = settings.one(RunOption.VERIFY)
                .map(given -> given.read(JobRequestFactory::share))
                .orElse(0.0);
        settings.require(
                RunOption.VERIFY,
                share == 0 || (onGrid && !settings.isOn(RunOption.HOME_ONLY)),
                "it compares labs, and this job runs in only one. Drop it, or run on the grid without --home-only");
        return settings.one(RunOption.REPLICAS)
                .map(given -> SchedulingOptions.DEFAULT.withReplicas(given.whole(1, MAX_REPLICAS)))
                .orElse(SchedulingOptions.DEFAULT)
                .verifying(share);
    }

    private static double share(String text) {
        if (text.equals("true") || text.equals("false")) {
            return text.equals("true") ? 1 : 0;
        }
        double percent = text.matches("[0-9]*\\.?[0-9]+%") ? Double.parseDouble(text.replace("%", "")) : 0;
        Require.that(percent > 0 && percent <= 100, "give a share above 0% and up to 100%, such as 5%");
        return percent / 100;
    }

    private static NavigableMap<String, String> variables(JobOptions settings, Map<String, String> usersOwn) {
        NavigableMap<String, String> variables = new TreeMap<>();
        for (OptionValue pair : settings.all(RunOption.ENV)) {
            pair.require(
                    VARIABLE.matcher(pair.name()).matches(),
                    "a variable's name is letters, digits and _. Write NAME or NAME=VALUE");
            Optional<String> value = pair.value().or(() -> Optional.ofNullable(usersOwn.get(pair.name())));
            pair.require(
                    value.isPresent(), "that variable is not set here. Export it, or write " + pair.name() + "=VALUE");
            variables.put(pair.name(), value.orElseThrow());
        }
        settings.require(
                RunOption.ENV,
                variables.size() <= MAX_VARIABLES && variables.toString().length() <= 256 * 1024,
                "the variables pass the limit of 1,000, or of 256 KiB in all. Put the data in a file");
        return variables;
    }
}
