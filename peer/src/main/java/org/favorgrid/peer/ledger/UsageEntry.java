package org.favorgrid.peer.ledger;

/**
 * Books the same amount for each millisecond of a period, so that it can be split exactly at any time. Times are
 * milliseconds since 1970, and the end is not included. An amount below zero takes back what was booked earlier.
 */
public record UsageEntry(UsageAccount account, long from, long until, UsageAmount perMilli) {}
