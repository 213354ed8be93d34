package org.favorgrid.worker.fuse;

/** An error that a request is answered with. These are ordinary answers, so they carry no stack trace. */
@SuppressWarnings("StaticAssignmentOfThrowable") // without a stack trace, one of each serves all
public final class FuseException extends Exception {

    public static final FuseException NOT_FOUND = new FuseException(2);
    public static final FuseException IO_ERROR = new FuseException(5);
    public static final FuseException DENIED = new FuseException(13);
    public static final FuseException BUSY = new FuseException(16);
    public static final FuseException NOT_A_FOLDER = new FuseException(20);
    public static final FuseException IS_A_FOLDER = new FuseException(21);
    public static final FuseException INVALID = new FuseException(22);
    public static final FuseException TOO_MANY_OPEN = new FuseException(24);
    public static final FuseException TOO_LARGE = new FuseException(27);
    public static final FuseException NO_SPACE = new FuseException(28);
    public static final FuseException READ_ONLY = new FuseException(30);
    public static final FuseException NAME_TOO_LONG = new FuseException(36);
    public static final FuseException NOT_IMPLEMENTED = new FuseException(38);
    public static final FuseException NOT_EMPTY = new FuseException(39);

    /** The node is gone. The kernel then looks the whole path up again, and the program sees no error. */
    public static final FuseException STALE = new FuseException(116);

    final int errno;

    private FuseException(int errno) {
        super("errno " + errno, null, false, false);
        this.errno = errno;
    }
}
