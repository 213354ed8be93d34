package org.favorgrid.web.history;

/**
 * The names under which {@link MetricHistory} stores figures. Each figure is a level, such as slots in use, or a rate
 * per second.
 */
public final class SeriesNames {
    public static final String OWN = "slots.own";
    public static final String LENT = "slots.lent";
    public static final String BORROWED = "slots.borrowed";
    public static final String OWNER = "slots.owner";
    public static final String IDLE = "slots.idle";
    public static final String SUCCEEDED = "tasks.succeeded";
    public static final String FAILED = "tasks.failed";
    public static final String WAITING = "tasks.waiting";
    public static final String ATTEMPTS = "attempts";
    public static final String REPLICAS = "waste.replicas";
    public static final String PREEMPTED = "waste.preempted";
    public static final String CHECKS = "waste.checks";
    public static final String SENT = "bytes.sent";

    /** Below zero where inputs were needed in one step and sent in the next. */
    public static final String SAVED = "bytes.saved";

    /** The ledger's totals in core-seconds. With a lab's id after them, those for that lab. */
    public static final String GIVEN = "given.";

    public static final String RECEIVED = "received.";

    /** With a user's name after it, the slots that they hold here and elsewhere. */
    public static final String USER = "user.";

    /** Always 1, so its sum is the time that the peer ran. */
    static final String SEEN = "seen";

    private SeriesNames() {}
}
