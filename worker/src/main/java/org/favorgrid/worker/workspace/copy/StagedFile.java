package org.favorgrid.worker.workspace.copy;

import java.util.Optional;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.store.FileState;

/**
 * A file, folder or link that was put into a {@link FolderCopy}, with the state that it had before a task ran.
 *
 * @param content what its bytes hash to, for a file that is not too large
 * @param recheck whether a write could have left its times as they were, so that only hashing would show it
 */
record StagedFile(FileInfo file, FileState state, Optional<Blob> content, boolean recheck) {}
