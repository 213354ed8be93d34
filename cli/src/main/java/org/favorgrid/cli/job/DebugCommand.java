package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.debug.DebugShell;
import org.favorgrid.client.debug.StoredTask;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor debug}. */
@Command(
        name = "debug",
        description = {
            "Open a shell on this machine with one task's folder, software and variables. Type `task` there to run its command.",
            "Nothing that you change in the job folder lands. With a pipe for standard input, the shell reads its commands from that."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor debug fit 17", "  echo 'set -x; task' | favor debug fit 17"})
public final class DebugCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Parameters(index = "1", paramLabel = "TASK", description = "A task's number, from 1.")
    int number;

    @Override
    public Integer call() throws IOException, InterruptedException {
        StoredTask task = NamedJob.find(job, false).task(number);
        var shell = new DebugShell(FavorHome.open(), task);
        Terminal.say("Task %d of job %s: %s"
                .formatted(number, task.job(), Texts.brief(task.spec().command(), 1000)));
        Terminal.say(
                "Type `task` or press Up to run it, and `exit` to leave. What you change in the job folder is thrown away.");
        List<String> differing = shell.differingVariables();
        if (!differing.isEmpty()) {
            Terminal.say("Note: the run had other values for these variables of yours, which were not stored: %s."
                    .formatted(Texts.brief(String.join(", ", differing), 300)));
        }
        ShutdownHook.onSignal(shell::interrupt);
        var listener = new TerminalJobListener();
        return shell.run(new PlanProgress(listener::note, (planned, total) -> {}, listener::preparing));
    }
}
