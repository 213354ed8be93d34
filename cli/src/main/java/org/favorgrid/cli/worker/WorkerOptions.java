package org.favorgrid.cli.worker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.cli.options.InvitationArgument;
import org.favorgrid.protocol.Role;
import org.favorgrid.worker.service.WorkerOverrides;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code favor worker}. They override worker.toml. */
final class WorkerOptions {
    @Option(
            names = "--join",
            paramLabel = "INVITATION",
            description = "Needed the first time. " + InvitationArgument.HELP)
    @Nullable
    String join;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "Settings, which options override. Default: worker.toml in FAVOR_HOME, or else in /etc/favor.")
    @Nullable
    Path config;

    @Option(
            names = "--dedicated",
            description = "This machine has no owner to yield to. Otherwise tasks run only while it is idle.")
    boolean dedicated;

    @Option(
            names = "--hours",
            paramLabel = "WHEN",
            description = "When tasks may run, such as \"Mon-Fri 18:00-08:00, Sat-Sun\". Default: always.")
    @Nullable
    String hours;

    @Option(names = "--slots", paramLabel = "N", description = "Tasks at once. Default: one for each core.")
    @Nullable
    String slots;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "For all tasks together, such as 16GB. Default: 3/4 of the machine's, or all if dedicated.")
    @Nullable
    String memory;

    @Option(
            names = "--gpus",
            paramLabel = "N",
            description = "The most GPUs for tasks. Default: all within CUDA_VISIBLE_DEVICES.")
    @Nullable
    String gpus;

    @Option(
            names = "--max-disk",
            paramLabel = "SIZE",
            description = "The most that tasks may write. Default: half of the free space, or 9/10 if dedicated.")
    @Nullable
    String maxDisk;

    @Option(
            names = "--max-processes",
            paramLabel = "N",
            description = "The most processes and threads of tasks. Default: 256 a slot, from 2,048 to 16,384.")
    @Nullable
    String maxProcesses;

    @Option(
            names = "--attribute",
            paramLabel = "NAME=VALUE",
            description = "A fact that jobs can require: a number, true, false or text. May be repeated.")
    List<String> attributes = new ArrayList<>();

    @Option(names = "--owner", paramLabel = "NAME", description = "Whose machine it is, as the attribute `owner`.")
    @Nullable
    String owner;

    @Option(
            names = "--share",
            paramLabel = "PATH",
            description = "Software or data that tasks may read, at the same path. May be repeated.")
    List<Path> shares = new ArrayList<>();

    @Option(
            names = "--allow-network",
            description = "Let this lab's own tasks use the network. It needs pasta, from the package passt.")
    boolean allowNetwork;

    @Option(
            names = "--work-dir",
            paramLabel = "FOLDER",
            description = "Where tasks' files and the cache go. Default: under FAVOR_HOME.")
    @Nullable
    Path workFolder;

    @Option(
            names = "--storage",
            paramLabel = "SIZE",
            description =
                    "The most inputs to keep, such as 500MB or 50GB. A task with more than that goes elsewhere. Default: keep 20GB, and take any task that fits the disk.")
    @Nullable
    String storage;

    @Option(
            names = "--no-sandbox",
            description = "Run tasks unconfined, as you. The worker then serves only its own lab.")
    boolean noSandbox;

    WorkerOverrides overrides() throws IOException {
        return new WorkerOverrides(
                join == null ? null : InvitationArgument.read(join, Role.WORKER),
                config,
                dedicated,
                hours,
                slots,
                memory,
                gpus,
                maxDisk,
                maxProcesses,
                attributes,
                owner,
                shares,
                allowNetwork,
                workFolder,
                storage,
                noSandbox);
    }
}
