package org.favorgrid.jobspec.parallel;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Every option of {@code favor parallel}: those of GNU parallel that it has, and then a few of {@code favor run}. */
public enum ParallelOption {
    ARG_FILE("-a --arg-file --argfile", "FILE", "Read values from this file, as :::: does."),
    NULL("-0 --null", "", "Values end with NUL, and not with a newline."),
    LINK("--link --xapply", "", "Take one value from each source, and not every combination."),
    MAX_REPLACE_ARGS(
            "-N --max-replace-args --maxreplaceargs",
            "N",
            "Give each command N values, and repeat the word around {} for each. With --pipe, N lines."),
    MAX_ARGS("-n --max-args --maxargs", "N", "Give each command N values."),
    COLSEP("-C --colsep --col-sep", "REGEXP", "Split each value into columns, which are {1}, {2} and so on."),
    HEADER("--header", ":", "The first value of each source names it. With --pipe, each block gets the first line."),
    REPLACE("-I", "TEXT", "Write TEXT in place of {}."),
    QUOTE("-q --quote", "", "Quote the command's words, so that the shell takes them as they are."),
    JOBS("-j -P --jobs --max-procs --maxprocs", "N", "Most commands at once: N, +N, -N, N%%, or 0 for many."),
    KEEP_ORDER("-k --keep-order --keeporder", "", "Print in the order of the input, and not as commands finish."),
    TAG("--tag", "", "Put a command's values before each line that it prints."),
    PIPE("--pipe --spreadstdin", "", "Cut standard input into blocks of whole lines, and give one to each command."),
    BLOCK("--block --block-size --blocksize", "SIZE", "The size of those blocks. Default: 1M."),
    HALT("--halt --halt-on-error --haltonerror", "WHEN,WHY", "Stop early, as in now,fail=1 or soon,fail=20%%."),
    RETRIES("--retries", "N", "Try a command up to N times in all."),
    TIMEOUT("--timeout", "TIME", "Kill a command that runs longer, such as 30 or 1h30m."),
    JOBLOG("--joblog --jl", "FILE", "Write a line for each finished command. With +FILE, add to the file."),
    RESUME("--resume", "", "Skip the commands that the job log has."),
    DRY_RUN("--dry-run --dryrun", "", "Print the commands, and run nothing."),
    BAR("--bar", "", "Show a progress bar."),
    WILL_CITE("--will-cite --no-notice", "", "Has no effect."),
    LOCAL("--local", "", "Run in place on this machine, even after joining a lab."),
    HOME_ONLY("--home-only", "", "Let no other lab see this job."),
    ENV("--env", "NAME", "On the grid, send this variable or exported function."),
    NO_ENV("--no-env", "NAME", "On the grid, commands do not need this variable of yours."),
    INPUT("--input", "PATH", "On the grid, as -i of `favor run`."),
    OUTPUT("--output", "PATH", "On the grid, as -o of `favor run`."),
    SOFTWARE("--software", "PATH|none", "On the grid, as in `favor run`."),
    HELP("-h --help", "", "Show this help.");

    /** What the help calls its value, or nothing for a flag. */
    public final String label;

    public final String help;
    private final String names;

    ParallelOption(String names, String label, String help) {
        this.names = names;
        this.label = label;
        this.help = help;
    }

    /** Its short names, then its usual long name, then other spellings. */
    public List<String> names() {
        return List.of(names.split(" ", -1));
    }

    public boolean takesValue() {
        return !label.isEmpty();
    }

    static Optional<ParallelOption> named(String name) {
        return Arrays.stream(values())
                .filter(option -> option.names().contains(name))
                .findFirst();
    }
}
