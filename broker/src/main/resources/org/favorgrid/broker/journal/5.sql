-- What other labs have been given. It is kept when the job starts afresh, since they may still have it.
CREATE TABLE sent_lab (lab TEXT PRIMARY KEY, name TEXT NOT NULL, attempts INTEGER NOT NULL) WITHOUT ROWID;

-- The kind is a constant of SentTable.Kind, or LISTING for all the files of the listing with that digest. An unknown size is -1.
CREATE TABLE sent (
  lab TEXT NOT NULL,
  digest TEXT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  size INTEGER NOT NULL,
  UNIQUE (lab, digest, kind, name)
);
CREATE INDEX sent_listings ON sent (lab, digest) WHERE kind = 'LISTING';

-- The files of those listings, once for all labs.
CREATE TABLE sent_listed (
  listing TEXT NOT NULL,
  digest TEXT NOT NULL,
  name TEXT NOT NULL,
  size INTEGER NOT NULL,
  PRIMARY KEY (listing, digest, name)
) WITHOUT ROWID;

-- It has a row if more may have been sent than is listed.
CREATE TABLE sent_gap (flag INTEGER PRIMARY KEY);
INSERT INTO sent_gap SELECT 1 FROM job WHERE on_grid AND NOT home_only AND attempts > 0;
