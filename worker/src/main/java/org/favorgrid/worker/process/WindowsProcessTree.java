package org.favorgrid.worker.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.base.windows.JobObject;
import org.favorgrid.base.windows.WindowsFileStatus;

/**
 * The processes of a Job Object. Their memory is what they have committed, and each counts as one thread, as in that object's own limits.
 *
 * @param work the tasks' copy of the job folder
 */
public record WindowsProcessTree(JobObject job, Path work) implements ProcessTree, LimitEnforcer {
    @Override
    public Usage usage(long sharedFileBytes) {
        try {
            return new Usage(job.committedBytes(), job.members().size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public long cpuMillis() {
        return job.cpuMillis();
    }

    @Override
    public void suspend() throws IOException {
        job.suspend();
    }

    @Override
    public void resume() {
        job.resume();
    }

    @Override
    public Optional<Termination> terminate() throws IOException {
        throw new IOException("Windows has no signal that asks a task to save");
    }

    /** Only engines ask for this, and none runs on Windows. */
    @Override
    public List<Member> living() {
        throw new UnsupportedOperationException();
    }

    /** It looks only in the job folder. */
    @Override
    public List<String> filesOpenForWriting() {
        try (Stream<Path> files = Files.find(work, Integer.MAX_VALUE, (file, state) -> state.isRegularFile())) {
            return files.filter(WindowsFileStatus::isBeingWritten)
                    .map(Path::toString)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public PipeReadState readState(String pipe) {
        return new PipeReadState(PipeReadState.Way.HIDDEN, 0);
    }

    @Override
    public Optional<Enforcement> enforcement() {
        return job.limitMet()
                .map(limit -> limit == JobObject.Limit.MEMORY ? Enforcement.OWN_MEMORY : Enforcement.PROCESSES);
    }

    @Override
    public void remove() {
        job.close();
    }
}
