-- The container image of a task group, as the user wrote it.
ALTER TABLE profile ADD COLUMN image TEXT NOT NULL DEFAULT '';

-- What -i and -o name beyond the job folder, by paths as JobPaths.outside makes them. Of a path that is not `whole`, tasks see only
-- the way to it.
CREATE TABLE outside (folder TEXT NOT NULL, name TEXT NOT NULL, whole INTEGER NOT NULL, PRIMARY KEY (folder, name)) WITHOUT ROWID;
