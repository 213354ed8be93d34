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
