package org.favorgrid.jobspec.options;

import java.util.Set;

/** Every option of a job. Each is declared here once, for the command line and for job.toml. */
public enum RunOption {
    EACH(
            "each",
            Form.PAIRS,
            "NAME=VALUES",
            "A task for each value, which {NAME} stands for: 1..100, 0..1..0.05, a,b,c, '*.png' or @FILE for its lines. Several make every combination."),
    TABLE("table", Form.ONE, "FILE", "A task for each row of a CSV or TSV file. Its header names the parameters."),
    COLUMNS("columns", Form.MANY, "A,B", "The names of the columns of a table that has no header."),
    SEED("seed", Form.ONE, "N", "Give every task another {seed}. Default: 0."),
    INPUTS(
            "inputs",
            Form.MANY,
            "PATH",
            "A file, folder or pattern that other labs may have, beside those that the command names.",
            "-i",
            "--input"),
    OUTPUTS(
            "outputs",
            Form.MANY,
            "PATH",
            "Bring back only this file, folder or pattern. A task that lacks it fails.",
            "-o",
            "--output"),
    APPEND("append", Form.MANY, "PATH", "A file or pattern that scripts add to, although it does not exist yet."),
    ONLY_INPUTS("only-inputs", Form.FLAG, "", "Tasks need only the files that are named, and see no others."),
    IN_PLACE(
            "in-place",
            Form.FLAG,
            "",
            "Run in the folder itself, as xargs would, with no private view and no trash. Implies --local."),
    ENV("env", Form.PAIRS, "NAME[=VALUE]", "Give tasks this variable, with your value unless one is given."),
    NO_ENV("no-env", Form.MANY, "NAME", "Tasks do not need this variable of yours, although a script mentions it."),
    SETUP("setup", Form.ONE, "COMMAND", "Run this before each task, in its shell."),
    SHELL(
            "shell",
            Form.ONE,
            "cmd|powershell",
            "The commands are for this shell, and run on your lab's Windows workers with the files that -i names. Default: bash."),
    SOFTWARE(
            "software",
            Form.MANY,
            "PATH|none",
            "An environment, folder or program that travels with the job, to other labs too. With none, nothing travels unless it is given here."),
    IMAGE("image", Form.ONE, "REFERENCE", "Run tasks in this container image, from a registry or an archive."),
    CPUS("cpus", Form.ONE, "N", "Cores that each task takes. Default: 1."),
    MEMORY("memory", Form.ONE, "SIZE", "Memory that each task takes and may not pass, such as 500MB or 4GB."),
    GPUS("gpus", Form.ONE, "N", "GPUs that each task takes."),
    DISK("disk", Form.ONE, "SIZE", "Scratch space that each task needs, such as 20GB."),
    REQUIRE("require", Form.MANY, "EXPR", "Run only on workers of which this is true."),
    RANK("rank", Form.ONE, "EXPR", "Prefer the workers for which this is highest."),
    USES("uses", Form.PAIRS, "NAME[=N]", "Units of a resource that your lab counts, such as a licence, for each task."),
    DURATION(
            "duration",
            Form.ONE,
            "TIME",
            "How long a task is expected to take, so that it goes to a worker that stays as long."),
    TIMEOUT("timeout", Form.ONE, "TIME", "Fail a task that runs longer, such as 30s, 10m or 2h."),
    RETRIES(
            "retries",
            Form.ONE,
            "N",
            "Try a failed task N more times, on other workers if there are any. Default: on up to 2 others."),
    CHECKPOINT("checkpoint", Form.MANY, "PATH", "A file, folder or pattern in which a task saves its progress."),
    CHECKPOINT_CODE(
            "checkpoint-code",
            Form.ONE,
            "N",
            "The exit status by which a task says that it has saved, and is to be started again. Default: 85."),

    ENGINE(
            "engine",
            Form.ONE,
            "COMMAND",
            "Start this program once in each slot, and give it each task as a line on its standard input. It prints a line in answer."),
    KEEP_GOING("keep-going", Form.FLAG, "", "Run every task, even if the first 20 tried all fail."),
    HALT(
            "halt",
            Form.ONE,
            "N|N%",
            "Start no more tasks once so many have failed, and let those that run finish. With now,N kill them."),
    JOBS(
            "jobs",
            Form.ONE,
            "N",
            "Most tasks at once. On this machine the default is one for each core.",
            "-j",
            "--jobs"),
    NAME("name", Form.ONE, "NAME", "What to call the job. Default: after its file, or its program."),
    FRESH("fresh", Form.FLAG, "", "Keep no result of an earlier run."),
    RESUME("resume", Form.FLAG, "", "Keep unchanged results, even if the job succeeded."),
    ONLY_FAILED(
            "only-failed",
            Form.FLAG,
            "",
            "Run just the tasks that have failed. Other results are kept, even if a file that they used has changed."),
    ONLY("only", Form.ONE, "TASKS", "Run just these tasks, such as 3,17-20, and leave the others as they are."),
    LOCAL("local", Form.FLAG, "", "Run on this machine, even after joining a lab."),
    HOME_ONLY("home-only", Form.FLAG, "", "Let no other lab see this job."),
    REPLICAS(
            "replicas",
            Form.ONE,
            "N",
            "Most attempts of one task at once; 1 for no replicas. Default: 4, and only on sandboxed workers."),
    VERIFY("verify", Form.SHARE, "PERCENT", "Run each task in two labs and compare, or with --verify=5%% a sample."),
    AS_DONE("as-done", Form.FLAG, "", "Print each task's output as it finishes, and not in task order."),
    QUIET(
            "quiet",
            Form.FLAG,
            "",
            "Print no progress, notes or summary unless something fails. Tasks' standard output stays."),
    ON_DONE(
            "on-done",
            Form.ONE,
            "COMMAND",
            "Run this on your machine when the job has ended, with $FAVOR_STATE, $FAVOR_FAILED and $FAVOR_SUMMARY."),
    DETACH("detach", Form.FLAG, "", "Run in the background, and print the job's name."),
    REPORT("report", Form.ONE, "FILE", "At the end, write the job's status here as JSON.");

    public enum Form {
        FLAG,
        ONE,
        MANY,
        /** Many, each NAME or NAME=VALUE. */
        PAIRS,
        /** A flag that may have a percentage. */
        SHARE
    }

    /** Its key in job.toml. */
    public final String key;

    public final Form form;
    public final String label;
    public final String help;
    private final String names;

    RunOption(String key, Form form, String label, String help, String... names) {
        this.key = key;
        this.form = form;
        this.label = label;
        this.help = help;
        this.names = names.length == 0 ? "--" + key : String.join(" ", names);
    }

    /** Its names on the command line. */
    public String[] names() {
        return names.split(" ");
    }

    /** Whether one task of a job can have its own. */
    boolean isOfTask() {
        return this == INPUTS || this == OUTPUTS || this == APPEND || (compareTo(CPUS) >= 0 && compareTo(ENGINE) <= 0);
    }

    /** A stream has no list of tasks to make, to order or to finish, and its stages are bash. */
    public boolean isOfStream() {
        return !Set.of(
                        EACH,
                        TABLE,
                        COLUMNS,
                        SEED,
                        SHELL,
                        KEEP_GOING,
                        HALT,
                        RESUME,
                        ONLY_FAILED,
                        ONLY,
                        VERIFY,
                        AS_DONE,
                        QUIET,
                        ON_DONE,
                        DETACH)
                .contains(this);
    }

    /** Whether it is about how {@code favor run} behaves, and not about the job. */
    public boolean isOfCommandLineOnly() {
        return Set.of(AS_DONE, QUIET, ON_DONE, DETACH, REPORT).contains(this);
    }
}
