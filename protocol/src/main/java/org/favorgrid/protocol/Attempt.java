package org.favorgrid.protocol;

import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Require;

/**
 * Everything that a worker needs to run a task once.
 *
 * @param number which try this is, from 1
 * @param script bash, with the checks that the launcher defines, or the line for an engine
 * @param windows what a Windows worker does instead, if the task can run there
 * @param replica another attempt of its task is running, so anyone's first attempt may have its slot
 * @param bulk its few largest inputs
 * @param inputs what is named, and the folders that its outputs need. A deleted entry hides a name.
 * @param inline small inputs, which save a round trip
 */
public record Attempt(
        AttemptId id,
        int number,
        boolean replica,
        String script,
        Optional<WindowsCommand> windows,
        Manifest inputs,
        List<Blob> bulk,
        OutputSelection outputs,
        Checkpoint resume,
        FolderState folder,
        List<Bytes> inline) {
    /**
     * What the broker knows of the job folder as it sends an attempt.
     *
     * @param version attempts with the same one see the same folder; zero for a stream's, which keeps changing
     * @param allNamed the attempt's inputs are all that the folder holds
     * @param outside what the task names beyond the folder
     */
    public record FolderState(long version, boolean allNamed, OutsidePaths outside) {
        public static final FolderState CHANGING = new FolderState(0, false, OutsidePaths.NONE);
    }

    public Attempt {
        inline = List.copyOf(inline);
        bulk = List.copyOf(bulk);
        Require.that(bulk.size() <= Limits.BULK_INPUTS, "too many large inputs");
        Require.that(script.indexOf('\0') < 0, "a script holds a NUL");
    }

    /** An attempt in bash, to which nothing about the job folder has been added. */
    public Attempt(
            AttemptId id,
            int number,
            boolean replica,
            String script,
            Manifest inputs,
            List<Blob> bulk,
            OutputSelection outputs,
            Checkpoint resume) {
        this(
                id,
                number,
                replica,
                script,
                Optional.empty(),
                inputs,
                bulk,
                outputs,
                resume,
                FolderState.CHANGING,
                List.of());
    }

    public Attempt with(FolderState state, List<Bytes> small) {
        return new Attempt(id, number, replica, script, windows, inputs, bulk, outputs, resume, state, small);
    }
}
