package org.favorgrid.peer.ledger;

import org.favorgrid.protocol.LabId;

/**
 * Whose slot time is booked, and where it was spent. At least one of the two labs is this one.
 *
 * @param lab the user's lab
 * @param group the user's group at the time; empty if they had none, or are another lab's
 * @param lender the worker's lab
 * @param pool the worker's pool at the time; empty for another lab's worker
 */
public record UsageAccount(LabId lab, String user, String group, LabId lender, String pool) {}
