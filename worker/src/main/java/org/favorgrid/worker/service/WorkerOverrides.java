package org.favorgrid.worker.service;

import java.nio.file.Path;
import java.util.List;
import org.favorgrid.identity.Invitation;
import org.jspecify.annotations.Nullable;

/** Settings that take the place of those in worker.toml, each named for its option of {@code favor worker}. Null leaves the file's value. */
public record WorkerOverrides(
        @Nullable Invitation join,
        @Nullable Path config,
        boolean dedicated,
        @Nullable String hours,
        @Nullable String slots,
        @Nullable String memory,
        @Nullable String gpus,
        @Nullable String maxDisk,
        @Nullable String maxProcesses,
        List<String> attributes,
        @Nullable String owner,
        List<Path> shares,
        boolean allowNetwork,
        @Nullable Path workFolder,
        @Nullable String storage,
        boolean noSandbox) {
    public static final WorkerOverrides NONE = new WorkerOverrides(
            null, null, false, null, null, null, null, null, null, List.of(), null, List.of(), false, null, null,
            false);
}
