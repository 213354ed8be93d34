-- An entry is a manifest of one path. A submission is known by the time of its file.

-- Which version of each result has gone to which of the user's folders. Later rows have higher numbers.
CREATE TABLE receipt (
  number INTEGER PRIMARY KEY,
  path TEXT NOT NULL,
  content TEXT NOT NULL,
  entry BLOB NOT NULL,
  destination TEXT NOT NULL,      -- how the user's machines know the folder
  basis TEXT NOT NULL,            -- a hash of the job's token and of the submitted file, from which that version was made
  start INTEGER NOT NULL,         -- where its last bytes were appended to the user's file, or -1 if it landed whole
  part TEXT NOT NULL,             -- the digest of those bytes, and their number
  part_size INTEGER NOT NULL,
  done INTEGER NOT NULL,          -- zero until it is known to be on the user's disk
  submission INTEGER NOT NULL,
  UNIQUE (path, destination, content)
);

-- The list of files that were submitted, by path, and the submission that it is of.
CREATE TABLE submitted (path TEXT PRIMARY KEY, entry BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE indexed_list (submission INTEGER NOT NULL);
