package org.favorgrid.cli.property;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.BrokerResources;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PhaseSequencer;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.cli.job.RunCommand;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.client.backend.JobBackend;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.list.TaskList;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import picocli.CommandLine;

/**
 * Runs {@link RandomJob}s in bash and as jobs, in the current folder and wherever this user's jobs run, and prints each that differs. The
 * jobs share this process, since a JVM for each would take ten times as long.
 *
 * <p>Arguments: the first seed, how many, "apart" or "mixed", and "hide" to plant a fault.
 */
public final class CompareWithBash {
    private record Ending(boolean succeeded, String output, String summary) {}

    private CompareWithBash() {}

    public static void main(String[] arguments) throws IOException {
        long first = Long.parseLong(arguments[0]);
        int count = Integer.parseInt(arguments[1]);
        Map<String, Integer> tally = new TreeMap<>();
        for (long seed = first; seed < first + count; seed++) {
            var job = new RandomJob(seed, arguments[2].equals("apart"));
            tally.merge(compare(seed, job, arguments.length > 3), 1, Integer::sum);
        }
        tally.forEach((outcome, jobs) -> System.out.println(outcome + " " + jobs));
        System.exit(0);
    }

    private static String compare(long seed, RandomJob job, boolean hideAFile) throws IOException {
        Path root = Files.createDirectory(Path.of("seed-" + seed)).toRealPath();
        Process bash = new ProcessBuilder(
                        "bash",
                        "-c",
                        "mkdir bash; cd bash; {\n" + job.setUp + "} 2> /dev/null; cp -a . ../job; bash tasks.txt | cat")
                .directory(root.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        var expected = new String(bash.getInputStream().readAllBytes(), UTF_8);
        bash.onExit().join();
        Path folder = root.resolve("job");
        if (hideAFile) {
            Files.writeString(folder.resolve(".favorignore"), ".favorignore\n" + job.probe);
        }
        Ending ending =
                run(folder, job.inputs.stream().filter(input -> !hideAFile).toList());
        Files.deleteIfExists(folder.resolve(".favorignore"));
        Map<String, String> wanted = tree(root.resolve("bash"));
        Map<String, String> found = tree(folder);
        String outcome = !ending.succeeded()
                ? (job.isSerial
                                && !ending.summary().contains("another lab")
                                && !ending.summary().contains("not named")
                        ? "failed-for-nothing"
                        : "failed")
                : found.equals(wanted) && ending.output().equals(expected) ? "same" : "differs";
        if (outcome.equals("same") || outcome.equals("failed") || hideAFile) {
            FileTrees.delete(root);
        } else {
            Set<Map.Entry<String, String>> common =
                    new HashSet<>(Map.copyOf(wanted).entrySet());
            common.retainAll(found.entrySet());
            Stream.of(wanted, found).forEach(tree -> tree.entrySet().removeAll(common));
            System.err.printf(
                    "Seed %d %s, with -i %s:%n%sbash: %s %s%njob: %s %s%n%s%n",
                    seed,
                    outcome,
                    job.inputs,
                    job.setUp,
                    wanted,
                    expected.lines().toList(),
                    found,
                    ending.output().lines().toList(),
                    ending.summary());
        }
        return outcome;
    }

    /** As {@code favor run tasks.txt} does in that folder. */
    private static Ending run(Path folder, List<String> inputs) throws IOException {
        CommandLine.Model.CommandSpec command = RunCommand.command();
        new CommandLine(command)
                .parseArgs(
                        inputs.stream().flatMap(input -> Stream.of("-i", input)).toArray(String[]::new));
        var files = TaskTransfers.Inferred.NONE.withInputs(inputs);
        Path list = folder.resolve("tasks.txt");
        var source = new JobSource(
                folder,
                list.toString(),
                "tasks",
                CommandLineOptions.read(command),
                false,
                (numbers, reach) -> new TaskList("tasks.txt", Files.newInputStream(list), files, TaskProfile.PLAIN));
        FavorHome home = FavorHome.open();
        JobRequest request = JobRequestFactory.of(source, home);
        var state = new JobStateDirectory(Files.createDirectories(home.jobs().resolve("compared")));
        try (Journal journal = Journal.open(state);
                var view = new FolderView(request, journal, false);
                JobDescription tasks = source.tasks().open(position -> 1, JobReach.THIS_MACHINE);
                JobBackend backend = JobBackend.of(request, state, home, note -> {})) {
            var phases = new PhaseSequencer(request, journal, view);
            JobPlanner planner = new JobPlanner(request, journal, view, tasks, new PlanPurpose.Run());
            phases.start(planner.begin(true, PlanProgress.UNWATCHED), planner.tasks());
            var broker = new Broker(
                    request,
                    journal,
                    view,
                    backend.user(),
                    BrokerResources.own(request),
                    () -> {},
                    Optional.empty(),
                    Optional.empty());
            List<TaskProfile> parts = journal.profiles().all();
            broker.start();
            backend.connect(broker, parts);
            JobStatus status = broker.await();
            return new Ending(status.state() == JobState.SUCCEEDED, outputOf(journal), JobSummary.of(journal, status));
        } catch (FavorException refused) {
            return new Ending(false, "", String.valueOf(refused.getMessage()));
        } finally {
            FileTrees.delete(state.root());
        }
    }

    private static String outputOf(Journal journal) throws IOException {
        var output = new ByteArrayOutputStream();
        new TaskOutputPrinter(journal, false, attempt -> false, new TaskOutputPrinter.Screen() {
                    @Override
                    public void output(InputStream bytes) throws IOException {
                        bytes.transferTo(output);
                    }

                    @Override
                    public void errors(String text) {}
                })
                .catchUp();
        return output.toString(UTF_8);
    }

    private static Map<String, String> tree(Path root) throws IOException {
        Map<String, String> tree = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.skip(1).toList()) {
                ManifestEntry entry =
                        FileState.of(path).toEntry(root.relativize(path).toString(), path);
                tree.put(entry.path(), Integer.toOctalString(entry.mode()) + " " + entry.content());
            }
        }
        return tree;
    }
}
