package org.favorgrid.worker.process;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The process tree on a system that does not show its processes. It measures nothing, and cannot signal them. */
final class OpaqueProcessTree implements ProcessTree {
    @Override
    public Usage usage(long sharedFileBytes) {
        return Usage.NONE;
    }

    @Override
    public long cpuMillis() {
        return 0;
    }

    @Override
    public void suspend() throws IOException {
        throw unable();
    }

    @Override
    public void resume() throws IOException {
        throw unable();
    }

    @Override
    public Optional<Termination> terminate() throws IOException {
        throw unable();
    }

    private static IOException unable() {
        return new IOException("this system does not show a task's processes");
    }

    @Override
    public List<Member> living() {
        return List.of();
    }

    @Override
    public List<String> filesOpenForWriting() {
        return List.of();
    }

    @Override
    public PipeReadState readState(String pipe) {
        return new PipeReadState(PipeReadState.Way.HIDDEN, 0);
    }
}
