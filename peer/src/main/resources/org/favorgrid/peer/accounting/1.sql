-- This lab's ledger. Amounts are core-seconds, and times are milliseconds since 1970.

-- One row for each attempt, so that none counts twice and any can be traced or reversed.
CREATE TABLE favor (
    lab TEXT NOT NULL,
    direction TEXT NOT NULL,        -- GIVEN or RECEIVED
    key TEXT NOT NULL,
    core_seconds REAL NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (lab, direction, key)
) WITHOUT ROWID;

-- The favors above, folded in the order in which they were entered.
CREATE TABLE account (lab TEXT PRIMARY KEY, given REAL NOT NULL, received REAL NOT NULL, balance REAL NOT NULL);

-- Every attempt that started on one of this lab's workers.
CREATE TABLE audit (
    sequence INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    lab TEXT NOT NULL,
    user TEXT NOT NULL,
    job TEXT NOT NULL,
    task INTEGER NOT NULL,
    worker TEXT NOT NULL,
    command TEXT NOT NULL
);
