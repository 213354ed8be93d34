package org.favorgrid.broker.request;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.core.TaskGroupConfig;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.broker.storage.SpooledFolder;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.replication.SchedulingOptions;

/**
 * The user's choices for one run of a job, apart from its tasks: the folder, the environment, where it may run and how
 * it resumes.
 *
 * @param folder the job folder's real path on the user's machine, like every path here
 * @param folderAlias the same folder as the user's shell names it, which may lead through a link
 * @param stateFolder FavorGrid's own state, which no job may read or write
 * @param source identifies the description: the real path of its file, or "-" and whatever tells it from others
 * @param environment the values of {@code --env}
 * @param waived the names of {@code --no-env}
 * @param home the real path of the user's home folder
 * @param inImage the job has {@code --image}
 * @param software the absolute paths that {@code --software} gives
 * @param sharedImages the other values of {@code --software}, each of which must be an image of the job
 * @param findsSoftware false for {@code --software none}
 * @param storage where the job's files are on the broker's machine
 */
public record JobRequest(
        Path folder,
        String folderAlias,
        FolderAccess.Mode mode,
        Path home,
        Path stateFolder,
        String source,
        String name,

        NavigableMap<String, String> environment,
        Set<String> waived,
        String setup,
        Start start,

        int maxRunning,
        SchedulingOptions scheduling,
        RunScope scope,
        boolean onGrid,
        boolean homeOnly,
        boolean inImage,
        List<Path> software,
        Set<String> sharedImages,
        boolean findsSoftware,
        Map<String, String> usersEnvironment,
        int umask,
        FolderStorage storage) {
    /** Which results of earlier runs to keep. */
    public enum Start {
        /** The unchanged ones, unless the job succeeded. */
        AS_LEFT,
        RESUME,
        FRESH
    }

    private static final int DEFAULT_RETRIES = 2;

    public TaskGroupConfig groupConfig(
            Identity user, JobHeader header, int part, TaskProfile profile, TaskGroupConfig.HomeSoftware homeSoftware) {
        return new TaskGroupConfig(
                new JobId(user.lab(), user.name(), header.token(), part),
                settings(profile),
                profile.needs(),
                maxRunning,
                new TaskGroupConfig.Retries(
                        profile.retries().orElse(DEFAULT_RETRIES),
                        profile.retries().isPresent(),
                        profile.hopeless()),
                staysHome(profile) || !homeSoftware.whyHomeOnly().isEmpty(),
                // A replica would start from an older checkpoint, and so could never win.
                profile.checkpointCode() == 0 ? scheduling : scheduling.withReplicas(1),
                homeSoftware);
    }

    /** Whether results of earlier runs may be kept. A sweep that has grown keeps them too, which only its plan shows. */
    public boolean resumes(boolean jobSucceeded) {
        return start == Start.RESUME || (start == Start.AS_LEFT && (!jobSucceeded || scope.isSelective()));
    }

    /** What a worker applies to all tasks of a group. */
    public TaskSettings settings(TaskProfile profile) {
        return new TaskSettings(
                name,
                new FolderAccess(folder.toString(), home.toString(), mode),
                environment.entrySet().stream()
                        .map(pair -> pair.getKey() + "=" + pair.getValue())
                        .toList(),
                profile.timeoutMillis(),
                umask,
                profile.checkpointCode(),
                profile.conditions(),
                profile.hasEngine()
                        ? withRealFolder(ShellReader.read(setup, profile.engine(), variable -> Optional.empty())
                                .script())
                        : "");
    }

    /** Returns a path as a submit file or JDF has it, relative to the job folder if it is in there, and absolute otherwise. */
    public String shortest(String path) {
        Path absolute = folder.resolve(path).normalize();
        return Stream.of(folder, Path.of(folderAlias))
                .filter(absolute::startsWith)
                .map(own -> own.relativize(absolute))
                .findFirst()
                .orElse(absolute)
                .toString();
    }

    /** Whether the user's options keep these tasks from other labs. Only its own lab can count a task's licences, or lends it a Windows worker. */
    public boolean staysHome(TaskProfile profile) {
        return homeOnly
                || !profile.shell().runsOnLinux()
                || !profile.needs().shape().uses().isEmpty();
    }

    /** Replaces the job folder's alias in a script with its real path, the only one that workers know. */
    public String withRealFolder(String script) {
        return folderAlias.equals(folder.toString()) || !script.contains(folderAlias)
                ? script
                : Texts.pathMention(folderAlias)
                        .matcher(script)
                        .replaceAll(Matcher.quoteReplacement(folder.toString()));
    }

    /** Whether tasks on workers see nothing at this path unless it is named: it is hidden, and in the user's home, where keys are kept. */
    public boolean isWithheld(String path) {
        if (!onGrid || JobPaths.isOutside(path) || !JobPaths.isHidden(path) || !home.startsWith(folder)) {
            return false;
        }
        String inFolder = folder.relativize(home).toString();
        return JobPaths.isWithin(path, inFolder) && JobPaths.isHidden(JobPaths.below(path, inFolder));
    }

    /** The job's own file, by its path in the job folder; or nothing. */
    public String description() {
        return source.startsWith(folder + "/")
                ? source.substring(folder.toString().length() + 1)
                : "";
    }

    public JobReach reach() {
        return !onGrid ? JobReach.THIS_MACHINE : homeOnly ? JobReach.OWN_LAB : JobReach.ANY_LAB;
    }

    /** Whether tasks see nothing of the user's machine but what is sent to them, as on a worker or in a container image. */
    public boolean isSealed() {
        return onGrid || inImage;
    }

    /** Whether the broker runs at the lab, on a copy of the job folder, and so must not look at any of these paths. */
    public boolean isSubmitted() {
        return storage instanceof SpooledFolder;
    }

    public JobRequest with(Start other) {
        return new JobRequest(
                folder,
                folderAlias,
                mode,
                home,
                stateFolder,
                source,
                name,
                environment,
                waived,
                setup,
                other,
                maxRunning,
                scheduling,
                scope,
                onGrid,
                homeOnly,
                inImage,
                software,
                sharedImages,
                findsSoftware,
                usersEnvironment,
                umask,
                storage);
    }

    public boolean isHomeFolder() {
        return folder.equals(home);
    }

    /** Whether a path of the job folder is FavorGrid's own. */
    public boolean isOurState(String path) {
        return JobPaths.isOutside(path)
                ? JobPaths.isWithin(JobPaths.forUser(path), stateFolder.toString())
                : stateFolder.startsWith(folder)
                        && JobPaths.isWithin(
                                path, folder.relativize(stateFolder).toString());
    }
}
