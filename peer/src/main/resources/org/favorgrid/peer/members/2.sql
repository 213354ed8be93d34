-- A restored register may list members that have been removed since. Its peer does not start until the operator has confirmed them.
ALTER TABLE lineage ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;

-- A user's key can be revoked while the user stays. Seen is zero until the key is next used.
ALTER TABLE member ADD COLUMN revoked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE member ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE member ADD COLUMN seen INTEGER NOT NULL DEFAULT 0;

-- Whether someone who had used the invitation earlier had been removed, or had their key revoked, by then.
ALTER TABLE redemption ADD COLUMN exposed INTEGER NOT NULL DEFAULT 0;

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
