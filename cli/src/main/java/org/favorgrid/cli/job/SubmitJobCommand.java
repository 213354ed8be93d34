package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.JobListener;
import org.favorgrid.client.submit.JobSubmitter;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** {@code favor submit}: hands a job to the user's lab. */
public final class SubmitJobCommand implements Callable<Integer> {
    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);
    private final JobArguments job = new JobArguments(spec);

    public static CommandSpec command() {
        CommandSpec command = new SubmitJobCommand().spec;
        command.usageMessage()
                .sortOptions(false)
                .customSynopsis("favor submit [OPTIONS] FILE", "   or: favor submit [OPTIONS] -- COMMAND")
                .description(
                        "Hand a job to your lab, print its id, and exit. This machine may then be switched off.",
                        "It takes what `favor run` takes. The folder's visible files go to the lab, with the hidden ones that are named, what -i names elsewhere, and the job's software. List what is to stay here in .favorignore.",
                        "`favor wait JOB` or `favor fetch JOB` brings the results home. Submit the same job again to resume.")
                .footerHeading("%nExamples:%n")
                .footer(
                        "  favor submit tasks.txt -i .env",
                        "  favor submit --each n=1..500 -- './sim --seed {n} > out/{n}.txt'",
                        "  favor wait $(favor submit job.toml)");

        // These are still read, so that each can be refused with its reason.
        for (RunOption refused : JobSubmitter.REFUSED.keySet()) {
            CommandLine.Model.OptionSpec option = command.findOption(refused.names()[0]);
            command.remove(option).addOption(option.toBuilder().hidden(true).build());
        }
        return command;
    }

    @Override
    public Integer call() throws IOException {
        JobSource source = job.source();
        FavorClient client = FavorClient.open();
        JobListener listener = TerminalJobListener.unless(source.settings().isOn(RunOption.QUIET));
        if (job.isDryRun()) {
            JobSubmitter.request(source, client.home());
            DryRun.show(client.home(), source, job.isJson(), listener);
        } else {
            System.out.println(client.submit(source, listener));
        }
        JobSource.noteUnreadInput(listener::note);
        return 0;
    }
}
