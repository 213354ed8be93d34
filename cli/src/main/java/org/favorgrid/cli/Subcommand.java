package org.favorgrid.cli;

import java.util.Locale;
import org.favorgrid.cli.cluster.ClusterCommand;
import org.favorgrid.cli.demo.DemoCommand;
import org.favorgrid.cli.doctor.DoctorCommand;
import org.favorgrid.cli.job.CancelCommand;
import org.favorgrid.cli.job.CleanCommand;
import org.favorgrid.cli.job.DebugCommand;
import org.favorgrid.cli.job.FetchCommand;
import org.favorgrid.cli.job.LogsCommand;
import org.favorgrid.cli.job.QueueCommands;
import org.favorgrid.cli.job.RunCommand;
import org.favorgrid.cli.job.StatusCommand;
import org.favorgrid.cli.job.SubmitJobCommand;
import org.favorgrid.cli.job.WaitCommand;
import org.favorgrid.cli.lab.FollowCommand;
import org.favorgrid.cli.lab.JoinCommand;
import org.favorgrid.cli.lab.PeerCommand;
import org.favorgrid.cli.lab.SpeedCommand;
import org.favorgrid.cli.lab.UserLoginCommand;
import org.favorgrid.cli.parallel.ParallelCommand;
import org.favorgrid.cli.simulate.SimulateCommand;
import org.favorgrid.cli.stream.StreamCommand;
import org.favorgrid.cli.worker.WorkerCommand;

/** The subcommands of {@code favor}, in the order of its help. The classes of each are loaded only if it is used. */
enum Subcommand {
    RUN,
    PARALLEL,
    SUBMIT,
    STREAM,
    STATUS,
    LOGS,
    DEBUG,
    WAIT,
    FETCH,
    CANCEL,
    HOLD,
    RELEASE,
    PRIORITY,
    CLEAN,
    JOIN,
    LOGIN,
    FOLLOW,
    WORKER,
    PEER,
    DOCTOR,
    SPEED,
    CLUSTER,
    DEMO,
    SIMULATE;

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean worksOnWindows() {
        return this == WORKER || this == SPEED || this == DOCTOR;
    }

    /** Returns the command in any form that picocli takes. */
    Object create() {
        return switch (this) {
            case RUN -> RunCommand.command();
            case PARALLEL -> ParallelCommand.command();
            case SUBMIT -> SubmitJobCommand.command();
            case STREAM -> StreamCommand.command();
            case STATUS -> new StatusCommand();
            case LOGS -> new LogsCommand();
            case DEBUG -> new DebugCommand();
            case WAIT -> new WaitCommand();
            case FETCH -> new FetchCommand();
            case CANCEL -> new CancelCommand();
            case HOLD -> new QueueCommands.Hold();
            case RELEASE -> new QueueCommands.Release();
            case PRIORITY -> new QueueCommands.Priority();
            case CLEAN -> new CleanCommand();
            case JOIN -> new JoinCommand();
            case LOGIN -> new UserLoginCommand();
            case FOLLOW -> new FollowCommand();
            case WORKER -> WorkerCommand.command();
            case PEER -> new PeerCommand();
            case DOCTOR -> new DoctorCommand();
            case SPEED -> new SpeedCommand();
            case CLUSTER -> new ClusterCommand();
            case DEMO -> new DemoCommand();
            case SIMULATE -> new SimulateCommand();
        };
    }
}
