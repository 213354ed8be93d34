package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.broker.plan.Planner;
import org.favorgrid.broker.plan.TaskList;
import org.favorgrid.cli.Json;
import org.favorgrid.cli.Terminal;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.FileTrees;

/** Shows what a run would send, from a throw-away copy of the job's journal. */
final class DryRun {
    record Task(int task, int line, String command, List<String> inputs) {}

    private static final int INPUTS_SHOWN = 20;

    private DryRun() {}

    static void show(JobRequest request, JobFolder real, RunOptions options, boolean json) throws IOException {
        var scratch = new JobFolder(Files.createTempDirectory("favor-dry-run"));
        try {
            if (Files.exists(real.journal())) {
                // It knows which files this job wrote, and those are not inputs.
                try (Journal journal = Journal.open(real)) {
                    journal.copyTo(scratch);
                }
            }
            try (Journal journal = Journal.open(scratch);
                    TaskList list = options.openList()) {
                Planner.Plan plan = Planner.preview(request, journal, list);
                print(journal, json);
                plan.notes().forEach(note -> Terminal.say("Note: " + note + "."));
                Terminal.say(Texts.count(plan.total(), "task") + " would run "
                        + (request.onGrid() ? "on the grid." : "on this machine."));
            }
        } finally {
            FileTrees.delete(scratch.root());
        }
    }

    private static void print(Journal journal, boolean json) throws IOException {
        var out = new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, UTF_8);
        for (var page = journal.tasks().page(0);
                !page.isEmpty() && !out.checkError();
                page = journal.tasks().page(page.get(page.size() - 1).number())) {
            for (TaskRecord task : page) {
                List<String> inputs = journal.files().expand(task.inputs()).values().stream()
                        .filter(entry -> entry.kind() != Entry.Kind.FOLDER)
                        .map(Entry::path)
                        .toList();
                out.println(
                        json
                                ? Json.line(new Task(task.number(), task.line(), task.command(), inputs))
                                : describe(task, inputs));
            }
        }
        out.flush();
    }

    private static String describe(TaskRecord task, List<String> inputs) {
        String shown = inputs.stream().limit(INPUTS_SHOWN).map(Texts::quoted).collect(Collectors.joining(" "));
        return Texts.printable(
                task.number() + ": " + task.command() + "\n    inputs: " + (inputs.isEmpty() ? "none" : shown)
                        + (inputs.size() > INPUTS_SHOWN ? " and " + (inputs.size() - INPUTS_SHOWN) + " more" : ""));
    }
}
