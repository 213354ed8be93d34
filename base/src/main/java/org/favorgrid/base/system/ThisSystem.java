package org.favorgrid.base.system;

import java.io.File;

/** Says which operating system this process runs on. Only a worker runs on Windows. */
public final class ThisSystem {
    public static final boolean IS_WINDOWS = File.separatorChar == '\\';

    private ThisSystem() {}
}
