-- Tasks see the whole job folder, so the journal keeps what each used, and what the folder held before the job changed it.
-- A phase is the tasks between two `wait` lines. They are counted from zero.

ALTER TABLE job DROP COLUMN needs_own_path;
ALTER TABLE job ADD COLUMN phase INTEGER NOT NULL DEFAULT 0;     -- the one whose tasks may run
ALTER TABLE job ADD COLUMN alive INTEGER NOT NULL DEFAULT 0;     -- when its status was last saved

-- A task's state may now also be RECHECK or RECHECK_HELD: it has an earlier run's result, which is judged when its phase begins.
ALTER TABLE task ADD COLUMN phase INTEGER NOT NULL DEFAULT 0;
ALTER TABLE task ADD COLUMN paths TEXT NOT NULL DEFAULT '';      -- the rest of what its command says of files, as Fields writes it

-- What an attempt used, as FileUsages writes it. One zero byte marks an attempt of 0.1.0, which saw only its task's inputs.
ALTER TABLE attempt ADD COLUMN usage BLOB;
UPDATE attempt SET usage = x'00';

ALTER TABLE file DROP COLUMN reader;
ALTER TABLE file DROP COLUMN other_reader;
ALTER TABLE written DROP COLUMN command;
ALTER TABLE written DROP COLUMN listed;

-- Each phase after the first, with the line of the `wait` before it.
CREATE TABLE barrier (phase INTEGER PRIMARY KEY, first_task INTEGER NOT NULL, line INTEGER NOT NULL);

-- What tasks on this machine inherited in each run: PATH, and each variable's name with a hash of its value.
CREATE TABLE run (number INTEGER PRIMARY KEY, started INTEGER NOT NULL, path TEXT NOT NULL, variables TEXT NOT NULL);

-- What a path held before a phase changed it, which is what the tasks of that phase and of earlier ones see.
CREATE TABLE original (
  path TEXT NOT NULL,
  phase INTEGER NOT NULL,
  folder TEXT NOT NULL,
  task INTEGER NOT NULL,          -- the first to change it; zero for a folder of which only the time has moved
  kind TEXT NOT NULL,             -- nothing if the path did not exist
  size INTEGER NOT NULL,
  mode INTEGER NOT NULL,
  modified INTEGER NOT NULL,
  changed INTEGER NOT NULL,
  inode INTEGER NOT NULL,
  links INTEGER NOT NULL,
  target TEXT NOT NULL,
  kept TEXT NOT NULL,             -- where in the trash it is, from the job's state folder; nothing while its bytes are still in place
  PRIMARY KEY (path, phase)
) WITHOUT ROWID;
CREATE INDEX original_by_folder ON original (folder);

-- Each path that a result changed, to find the later tasks that should have seen that.
CREATE TABLE effect (
  path TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  folder TEXT,                    -- null unless the name came or went
  shared INTEGER NOT NULL,        -- its task listed that folder too
  PRIMARY KEY (path, attempt)
) WITHOUT ROWID;
CREATE INDEX effect_by_folder ON effect (folder, shared, attempt) WHERE folder IS NOT NULL;

-- What -i shows although .favorignore lists it (UNIGNORED), or in place of the link that leads to it (FOLLOWED).
CREATE TABLE shown (path TEXT NOT NULL, how TEXT NOT NULL, PRIMARY KEY (path, how)) WITHOUT ROWID;

-- Each phase has its own stretch of a file.
ALTER TABLE stretch RENAME TO old_stretch;
CREATE TABLE stretch (
  path TEXT NOT NULL,
  phase INTEGER NOT NULL,
  inode INTEGER NOT NULL,
  start INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (path, phase, inode)
) WITHOUT ROWID;
INSERT INTO stretch SELECT path, 0, inode, start, size, digest FROM old_stretch;
DROP TABLE old_stretch;
