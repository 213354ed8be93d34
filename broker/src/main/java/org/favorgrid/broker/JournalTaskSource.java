package org.favorgrid.broker;

import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.favorgrid.broker.core.SchedulableTask;
import org.favorgrid.broker.core.TaskSource;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.journal.TaskTable;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.windows.WindowsCommandLine;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WindowsCommand;

/** Reads one task group's waiting tasks in the current phase from the journal, for the core. */
final class JournalTaskSource implements TaskSource {
    /** A lab may hold a thousand jobs that have yet to get a slot, so the first page is small and the next ones grow. */
    private static final long FIRST_PAGE_BYTES = 2 << 10;

    /** In case a task for Windows should reach a Linux worker, its text must not be read as bash. */
    private static final String NOT_FOR_LINUX = "echo 'This task is for Windows.' >&2; exit 126";

    private final Journal journal;
    private final int part;
    private final TaskShell shell;
    private final LongSupplier maxHeldBytes;
    private final BooleanSupplier planMore;
    private final Function<TaskRecord, OutputSelection> outputs;
    private PhaseTable.Phase phase;
    private int last;
    private long pageBytes = FIRST_PAGE_BYTES;

    JournalTaskSource(
            Journal journal,
            int part,
            TaskShell shell,
            LongSupplier maxHeldBytes,
            BooleanSupplier planMore,
            Function<TaskRecord, OutputSelection> outputs) {
        this.outputs = outputs;
        this.journal = journal;
        this.part = part;
        this.shell = shell;
        this.maxHeldBytes = maxHeldBytes;
        this.planMore = planMore;
        phase = journal.phases().current();
        last = phase.firstTask() - 1;
    }

    @Override
    public long maxHeldBytes() {
        return maxHeldBytes.getAsLong();
    }

    @Override
    public List<SchedulableTask> next() {
        long bytes = Math.min(pageBytes, maxHeldBytes());
        pageBytes = Math.min(8 * pageBytes, TaskTable.MAX_BATCH_BYTES);
        List<TaskRecord> page = journal.tasks().waiting(part, last, phase.lastTask(), bytes);
        if (page.isEmpty() && planMore.getAsBoolean()) {
            page = journal.tasks().waiting(part, last, phase.lastTask(), bytes);
        }
        last = page.isEmpty() ? last : page.get(page.size() - 1).number();
        return page.stream().map(this::task).toList();
    }

    @Override
    public Optional<SchedulableTask> find(int number) {
        return journal.tasks()
                .find(number)
                .filter(task -> task.state() == TaskRecord.State.WAITING && task.part() == part && phase.holds(number))
                .map(this::task);
    }

    @Override
    public int lastNumber() {
        return Math.min(phase.lastTask(), journal.tasks().lastNumber());
    }

    @Override
    public void rewind() {
        phase = journal.phases().current();
        last = phase.firstTask() - 1;
    }

    @Override
    public List<Blob> largestInputs() {
        return journal.files().largestInputs(Message.Introduction.MAX_INPUTS);
    }

    private SchedulableTask task(TaskRecord task) {
        return new SchedulableTask(
                task.number(),
                task.key(),
                task.attempts(),
                shell.runsOnLinux() ? task.script() : NOT_FOR_LINUX,
                shell.runsOnWindows() ? onWindows(task) : Optional.empty(),
                task.inputs(),
                task.inputBytes(),
                task.bulk(),
                outputs.apply(task).appendingTo(task.paths().appendGlobs()),
                journal.checkpoints().of(task),
                journal.checkpoints().isPrivate(task.checkpoint()),
                !task.check().isEmpty());
    }

    private Optional<WindowsCommand> onWindows(TaskRecord task) {
        return task.transfers() instanceof TaskTransfers.Listed listed
                ? listed.windows()
                : Optional.of(WindowsCommand.of(WindowsCommandLine.of(shell, task.command())));
    }
}
