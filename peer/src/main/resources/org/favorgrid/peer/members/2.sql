-- A restored register may list members that have been removed since. Its peer does not start until the operator has confirmed them.
ALTER TABLE lineage ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;

-- A user's key can be revoked while the user stays. Seen is zero until the key is next used.
ALTER TABLE member ADD COLUMN revoked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE member ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE member ADD COLUMN seen INTEGER NOT NULL DEFAULT 0;

-- Whether someone who had used the invitation earlier had been removed, or had their key revoked, by then.
ALTER TABLE redemption ADD COLUMN exposed INTEGER NOT NULL DEFAULT 0;

-- The latest signed contact of each lab, this one included, and its version.
CREATE TABLE lab_contact (lab TEXT PRIMARY KEY, epoch INTEGER NOT NULL, counter INTEGER NOT NULL, signed BLOB NOT NULL);

-- Every group that a user has ever been in, and who is in which now.
CREATE TABLE user_group (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE group_member (user TEXT PRIMARY KEY, user_group TEXT NOT NULL);

-- The jobs that are held, have a priority, or were cancelled and have not heard of it. The id is the start of the token.
CREATE TABLE queued_job (
    user TEXT NOT NULL,
    id TEXT NOT NULL,
    token TEXT NOT NULL,
    name TEXT NOT NULL,
    submitted INTEGER NOT NULL,
    shared_groups INTEGER NOT NULL,
    held_by_user INTEGER NOT NULL,
    held_by_operator INTEGER NOT NULL,
    operator_priority INTEGER NOT NULL,
    user_priority INTEGER NOT NULL,
    cancelled INTEGER NOT NULL,
    PRIMARY KEY (user, id)
);

-- The decayed core-seconds that each user had held of this lab at that time.
CREATE TABLE recent_use (user TEXT PRIMARY KEY, core_seconds REAL NOT NULL, time INTEGER NOT NULL);

-- The users whose submitted jobs may take another amount of the spool than the settings say.
CREATE TABLE spool_limit (user TEXT PRIMARY KEY, bytes INTEGER NOT NULL);

-- Lending to a lab and sending it jobs are two decisions, each UNDECIDED, GRANTED or REFUSED. An acceptance of 0.1.0 is both.
ALTER TABLE lab ADD COLUMN lending TEXT NOT NULL DEFAULT 'UNDECIDED';
ALTER TABLE lab ADD COLUMN sending TEXT NOT NULL DEFAULT 'UNDECIDED';
UPDATE lab SET lending = 'GRANTED', sending = 'GRANTED' WHERE trust IN ('ACCEPTED', 'ACCEPTED_BY_NAME');

-- The labs that 0.1.0 lent to without accepting them, until the peer has listed them for its operator.
CREATE TABLE formerly_lent_to (lab TEXT PRIMARY KEY);
INSERT INTO formerly_lent_to SELECT id FROM lab WHERE trust = 'AWAITING';

-- THROUGH_INVITER, BY_NAME or REMOVED.
ALTER TABLE lab RENAME COLUMN trust TO membership;
UPDATE lab SET membership = CASE membership WHEN 'REMOVED' THEN 'REMOVED' WHEN 'ACCEPTED_BY_NAME' THEN 'BY_NAME' ELSE 'THROUGH_INVITER' END;

-- The id of the lab that signed its certificate, which for the founder is its own. It is null where only the chain says.
ALTER TABLE lab ADD COLUMN inviter TEXT;

-- The grants that this lab and another last told each other.
CREATE TABLE exchanged_grants (
    lab TEXT PRIMARY KEY,
    told_lends INTEGER NOT NULL,
    told_sends INTEGER NOT NULL,
    heard_lends INTEGER NOT NULL,
    heard_sends INTEGER NOT NULL
);

-- The users whose jobs may not go to other labs. The empty name stands for all.
CREATE TABLE home_only (user TEXT PRIMARY KEY);
