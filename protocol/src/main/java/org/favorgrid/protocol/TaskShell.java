package org.favorgrid.protocol;

import org.favorgrid.protocol.expr.Value;

/** What a task's command is written for, which decides the systems whose workers can run it. The journal stores the names. */
public enum TaskShell {
    BASH,
    CMD,
    POWERSHELL,
    /** A task of a JDF or submit file that has a form for each system. */
    BASH_OR_CMD;

    /** The attribute {@code os} of a Windows worker. A worker with any other value runs bash. */
    public static final String WINDOWS = "windows";

    public boolean runsOnLinux() {
        return this == BASH || this == BASH_OR_CMD;
    }

    public boolean runsOnWindows() {
        return this != BASH;
    }

    /** Whether a worker with this attribute {@code os} can run the task. */
    public boolean runsOn(Value os) {
        boolean isWindows = os instanceof Value.Text text && text.value().equalsIgnoreCase(WINDOWS);
        return isWindows ? runsOnWindows() : runsOnLinux();
    }
}
