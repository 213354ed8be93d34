-- Who used slots, and where. The labs are ids. Another lab's user has no group, and another lab's worker no pool.
CREATE TABLE usage_account (
    id INTEGER PRIMARY KEY,
    lab TEXT NOT NULL,
    user TEXT NOT NULL,
    user_group TEXT NOT NULL,
    lender TEXT NOT NULL,
    pool TEXT NOT NULL,
    UNIQUE (lab, user, user_group, lender, pool)
);

-- What each account used in each bucket of time. Small buckets are merged into larger ones as they grow old.
CREATE TABLE usage (
    size TEXT NOT NULL,             -- MINUTE, HOUR or DAY
    start INTEGER NOT NULL,
    account INTEGER NOT NULL,
    core_millis INTEGER NOT NULL,
    gpu_millis INTEGER NOT NULL,
    wasted_core_millis INTEGER NOT NULL,
    wasted_gpu_millis INTEGER NOT NULL,
    tasks INTEGER NOT NULL,
    PRIMARY KEY (size, start, account)
) WITHOUT ROWID;
