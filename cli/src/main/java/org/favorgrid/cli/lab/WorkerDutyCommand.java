package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.sharing.LabRules;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code favor peer drain}, {@code disable} and {@code enable}. */
abstract class WorkerDutyCommand implements Callable<Integer> {
    @Command(
            name = "drain",
            description = "Give workers no new tasks, and let those that run finish.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer drain --where 'version != \"0.2.0\"'")
    static final class Drain extends WorkerDutyCommand {
        Drain() {
            super(
                    LabRules.Duty.DRAINED,
                    "Draining %s. `favor peer workers` shows \"drained\" once nothing runs and all results are collected; `favor peer enable` undoes it.");
        }
    }

    @Command(
            name = "disable",
            description = "Take workers out of use now. Their tasks run elsewhere, at no cost in retries.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer disable pc17 pc18")
    static final class Disable extends WorkerDutyCommand {
        Disable() {
            super(LabRules.Duty.DISABLED, "Disabled %s. `favor peer enable` undoes it.");
        }
    }

    @Command(
            name = "enable",
            description = "Put workers that were drained, disabled or set aside back in use.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer enable --where 'state == \"drained\"'")
    static final class Enable extends WorkerDutyCommand {
        Enable() {
            super(LabRules.Duty.ENABLED, "Enabled %s.");
        }
    }

    @Parameters(paramLabel = "NAME", description = "Workers, by name.")
    List<String> names = new ArrayList<>();

    @Mixin
    WorkerSelection selection = new WorkerSelection();

    private final LabRules.Duty duty;
    private final String done;

    WorkerDutyCommand(LabRules.Duty duty, String done) {
        this.duty = duty;
        this.done = done;
    }

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            List<String> chosen = selection.toChange(operator.workerDirectory(), names);
            operator.actions.assign(chosen, duty);
            operator.askPeer();
            Terminal.say(done.replace(
                    "%s", Texts.count(chosen.size(), "worker") + ": " + Texts.brief(String.join(", ", chosen), 200)));
        }
        return 0;
    }
}
