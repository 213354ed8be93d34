package org.favorgrid.protocol;

import org.favorgrid.base.Quantities;

/** The limits that more than one module relies on. docs/limits.md lists them for users. */
public final class Limits {
    public static final int COMMAND_BYTES = 100 * 1024;
    public static final int TASKS = 100_000_000;
    public static final int PATH_CHARS = 4096;

    /** Files that one task may take or leave. */
    public static final int FILES = 250_000;

    /** Paths whose use by one attempt is recorded: so many that it read or looked at, and so many that it missed or listed. */
    public static final int USED_PATHS = 50_000;

    /** Names in one folder that a task on a worker lists. */
    public static final int LISTED_NAMES = 2_000_000;

    public static final long BLOB_BYTES = 1L << 40;
    public static final long LISTING_BYTES = 64L << 20;

    /** A longer list of files travels as a listing blob and not inside its message. */
    public static final int ENTRIES_IN_MESSAGE = 128;

    /** A blob up to this size may travel inside a message. */
    public static final int INLINE_BLOB_BYTES = 16 * 1024;

    /** The most that one attempt or result carries that way. */
    public static final int INLINE_TOTAL_BYTES = 256 * 1024;

    /** An input of this size is worth sending a task to where it is. So many of a task's inputs count. */
    public static final long BULK_BYTES = 256 * 1024;

    public static final int BULK_INPUTS = 4;

    /** The most large inputs that a peer keeps track of for one worker. */
    public static final int CACHED_KNOWN = 4096;

    /** One encoded batch of messages on a link. */
    public static final int FRAME_BYTES = 4 << 20;

    public static final int SLOTS_PER_WORKER = 1024;

    /** Attempts that one slot holds, the running one included. */
    public static final int SLOT_QUEUE = 256;

    /** How much of each stream is sent while a task still runs. */
    public static final int LIVE_STREAM_BYTES = 1 << 20;

    /** A link that carries nothing for this long, not even a heartbeat, is closed. */
    public static final long SILENCE_MILLIS = 10_000;

    public static final int TEXT_CHARS = 2000;

    /** The most memory or disk that a task may ask for, or a worker have. */
    public static final long CAPACITY_BYTES = Quantities.MAX_BYTES;

    /** Task groups in one job, told apart by their needs, time limit and retries. */
    public static final int PARTS = 256;

    public static final int RESOURCES = 256;

    /** A worker that has had no link for this long kills the attempts that use counted resources. */
    public static final long COUNTED_ALONE_MILLIS = 10_000;

    /** The most other labs that a peer knows, besides those that its operator has dealt with. */
    public static final int LABS = 4096;

    private Limits() {}
}
