-- The container image of a task group, as the user wrote it.
ALTER TABLE profile ADD COLUMN image TEXT NOT NULL DEFAULT '';

-- What -i and -o name beyond the job folder, by paths as JobPaths.outside makes them. Of a path that is not `whole`, tasks see only
-- the way to it.
CREATE TABLE outside (folder TEXT NOT NULL, name TEXT NOT NULL, whole INTEGER NOT NULL, PRIMARY KEY (folder, name)) WITHOUT ROWID;

-- The software of each run, by the image of the task groups that got it. A run without software has no row.
CREATE TABLE software (
  run INTEGER NOT NULL,
  image TEXT NOT NULL,            -- as in `profile`
  digest TEXT NOT NULL,           -- of that image, or nothing
  contents BLOB NOT NULL,         -- hashes of eight bytes, one for each package, variable or image
  for_own_lab BLOB,               -- these two are as SoftwareCodec writes them, and are kept for the latest run alone
  for_other_labs BLOB,
  why_home_only TEXT NOT NULL,    -- nothing if other labs may run the tasks
  withheld TEXT NOT NULL,         -- the paths that other labs run tasks without, each ended by a NUL
  PRIMARY KEY (run, image)
);

-- What the user is told if no worker shares the outside paths that the commands name.
ALTER TABLE job ADD COLUMN if_unshared TEXT NOT NULL DEFAULT '';

-- What a submitted job left on its user's machine, although its tasks would have found it there.
CREATE TABLE stayed (
    folder TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;

-- The boot of the lab's machine in which a submitted job was planned. Outputs are not flushed one by one, so after another they are checked.
ALTER TABLE job ADD COLUMN boot TEXT NOT NULL DEFAULT '';

-- The options by which the latest run chose among the tasks, or nothing. Those that it leaves without a result have the state SKIPPED.
ALTER TABLE job ADD COLUMN selection TEXT NOT NULL DEFAULT '';

-- The tasks that have not succeeded since they failed in an earlier run, and those that waited for them behind a `wait`.
CREATE TABLE failed_before (task INTEGER PRIMARY KEY);

-- The results that were found to be no longer current, with the cause, and with what the latest run did about each.
CREATE TABLE outdated (attempt INTEGER PRIMARY KEY, phase INTEGER NOT NULL, cause TEXT NOT NULL, fate TEXT NOT NULL);
