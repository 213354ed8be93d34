package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.JobListener;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.client.plan.ScratchJournal;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.Json;

/** Prints each task's command, inputs and needs without running it, by planning the job in a temporary journal. */
final class DryRun {
    record Task(
            int task,
            int line,
            String command,
            Map<String, String> parameters,
            List<String> inputs,
            List<String> needs) {}

    private static final int INPUTS_SHOWN = 20;

    private DryRun() {}

    static void show(FavorHome home, JobSource source, boolean json, JobListener listener) throws IOException {
        JobRequest request = JobRequestFactory.of(source, home);
        source.settings()
                .require(
                        RunOption.ONLY_FAILED,
                        !request.scope().onlyFailed(),
                        "a dry run does not look at earlier results. `favor status JOB --csv` shows which tasks have failed");
        JobStateDirectory real = JobStateDirectory.of(home.jobs(), request.folder(), request.source());
        try (var scratch =
                new ScratchJournal(request, Path.of(System.getProperty("java.io.tmpdir")), Optional.of(real))) {
            Journal journal = scratch.journal();
            JobPlanner planner = scratch.planner(
                    source.tasks().open(journal.numbers(home.jobCounter())::preview, request.reach()),
                    new PlanPurpose.Preview());
            JobPlanner.Plan plan =
                    planner.begin(false, new PlanProgress(listener::note, listener::planning, listener::preparing));
            Terminal.print("");
            int shown = print(journal, planner, request.scope(), json);
            plan.sentences().forEach(Terminal::say);
            Terminal.say(Texts.count(request.scope().isSelective() ? shown : plan.total(), "task") + " would run "
                    + (request.onGrid() ? "on the grid." : "on this machine."));
        }
    }

    /** Returns how many tasks it has shown. */
    private static int print(Journal journal, JobPlanner planner, RunScope scope, boolean json) throws IOException {
        var out = new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, UTF_8);
        List<List<String>> needs =
                journal.profiles().all().stream().map(DryRun::needs).toList();
        int phase = 0;
        int count = 0;
        for (List<TaskRecord> page : journal.tasks().pages()) {
            if (out.checkError()) {
                break;
            }
            planner.extend(page.size());
            for (TaskRecord task : page) {
                if (!scope.names(task.number())) {
                    continue;
                }
                count++;
                if (!json && task.phase() != phase) {
                    phase = task.phase();
                    out.println("wait");
                }
                Stream<String> inside = journal.files().expand(task.inputs()).values().stream()
                        .filter(entry -> entry.kind() == ManifestEntry.Kind.LINK
                                || (entry.kind() == ManifestEntry.Kind.FILE && !entry.isPlaceholder()))
                        .map(ManifestEntry::path);
                List<String> inputs = Stream.concat(
                                inside,
                                task.transfers().outside().inputs().stream().map(JobPaths::forUser))
                        .toList();
                var shown = new Task(
                        task.number(), task.line(), task.command(), task.parameters(), inputs, needs.get(task.part()));
                out.println(json ? Json.line(shown) : describe(shown));
            }
        }
        out.flush();
        return count;
    }

    /** What differs from a plain task. */
    private static List<String> needs(TaskProfile profile) {
        TaskNeeds needs = profile.needs();
        ResourceRequest shape = needs.shape();
        List<String> listed = new ArrayList<>(List.of(
                shape.cpus() == 1 ? "" : Texts.count(shape.cpus(), "core"),
                shape.memory() == 0 ? "" : Texts.memory(shape.memory()) + " of memory",
                shape.gpus() == 0 ? "" : Texts.count(shape.gpus(), "GPU"),
                needs.disk() == 0 ? "" : Texts.bytes(needs.disk()) + " of disk",
                needs.durationMillis() == 0 ? "" : "about " + Texts.duration(needs.durationMillis()),
                profile.timeoutMillis() == 0 ? "" : "at most " + Texts.duration(profile.timeoutMillis())));
        listed.add(profile.hasEngine() ? "the engine " + profile.engine() : "");
        listed.add(
                switch (profile.shell()) {
                    case BASH -> "";
                    case CMD -> "Windows";
                    case POWERSHELL -> "Windows, with PowerShell";
                    case BASH_OR_CMD -> "Linux or Windows";
                });
        shape.uses().forEach((name, units) -> listed.add(units + " of " + name));
        needs.requirements()
                .forEach(each -> listed.add(Texts.brief(each.expression(), 300)
                        + (each.because().isEmpty() ? "" : " (" + each.because() + ")")));
        listed.add(needs.rank().isEmpty() ? "" : "ranked by " + needs.rank());
        return listed.stream().filter(need -> !need.isEmpty()).toList();
    }

    private static String describe(Task task) {
        List<String> inputs = task.inputs();
        String shown = inputs.stream().limit(INPUTS_SHOWN).map(Texts::quoted).collect(Collectors.joining(" "));
        return Texts.printable(
                task.task() + ": " + task.command() + "\n    inputs: " + (inputs.isEmpty() ? "none" : shown)
                        + (inputs.size() > INPUTS_SHOWN ? " and " + (inputs.size() - INPUTS_SHOWN) + " more" : "")
                        + (task.needs().isEmpty() ? "" : "\n    needs: " + String.join("; ", task.needs())));
    }
}
