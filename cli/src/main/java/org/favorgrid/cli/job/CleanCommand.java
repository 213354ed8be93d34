package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.fetch.SubmittedHere;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.spool.service.JobDeletion;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.LocalDisk;
import org.favorgrid.transport.link.UserRequests;
import org.favorgrid.worker.software.UserSoftwareCache;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor clean}. */
@Command(
        name = "clean",
        description =
                "Empty the trash and the files kept aside, of one job or of all that are not running. With no JOB, also drop the stored software and images that no job uses. A submitted job is deleted from the lab, once its results have been fetched. Job folders are never touched.",
        footerHeading = "%nExample:%n",
        footer = "  favor clean blast --all")
public final class CleanCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Option(
            names = "--all",
            description =
                    "Also forget the job: its logs, its results, and which files it wrote. It cannot be resumed then. A submitted job goes even if it has not been fetched.")
    boolean all;

    @Override
    @SuppressWarnings("try") // the lock is only held
    public Integer call() throws IOException {
        FavorClient client = FavorClient.open();
        List<JobStateDirectory> folders;
        try {
            folders = job.isEmpty()
                    ? FileTrees.children(client.home().jobs()).stream()
                            .filter(Files::isDirectory)
                            .map(JobStateDirectory::new)
                            .toList()
                    : List.of(client.find(job, Terminal::error).folder());
        } catch (FavorException notOneOfThisMachines) {
            Terminal.say(deleteAtLab(client).orElseThrow(() -> notOneOfThisMachines));
            SubmittedHere.clean(client.home(), job);
            return 0;
        }
        long freed = 0;
        int cleaned = 0;
        for (JobStateDirectory folder : folders) {
            Optional<FolderLock> lock = FolderLock.tryTake(folder.root());
            if (lock.isEmpty()) {
                Terminal.say("Job " + folder.status().map(JobStatus::id).orElse("in " + folder.root())
                        + " is running, and was left alone.");
                continue;
            }
            try (FolderLock held = lock.get()) {
                freed += LocalDisk.delete(folder.scratch());
                for (Path part : all ? List.of(folder.root()) : List.of(folder.trash(), folder.aside())) {
                    freed += FileTrees.delete(part);
                }
            }
            cleaned++;
        }
        if (job.isEmpty()) {
            freed += SubmittedHere.clean(client.home(), "")
                    + SoftwareStore.clear(client.home().root().resolve("user/software"))
                    + UserSoftwareCache.clear(client.home().layers());
        }
        Terminal.say((all ? "Forgot " : "Cleaned ") + Texts.count(cleaned, "job") + ", which freed "
                + Texts.bytes(freed) + ".");
        return 0;
    }

    /** Returns what to tell the user, if they have submitted such a job. */
    private Optional<String> deleteAtLab(FavorClient client) throws IOException {
        if (job.isEmpty() || !client.home().hasJoined()) {
            return Optional.empty();
        }
        String given =
                Files.isRegularFile(Path.of(job)) ? Path.of(job).toRealPath().toString() : job;
        return Optional.of(JobDeletion.ask(
                        new UserRequests(client.home().userKey()), new JobDeletion.Request(given, "", all, "")))
                .filter(done -> !done.isEmpty());
    }
}
