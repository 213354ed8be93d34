-- A broker is found by its lock, and told to stop through a file, so that both work from another machine.
ALTER TABLE job DROP COLUMN pid;
ALTER TABLE job DROP COLUMN pid_started;

-- The numbers that a submit file's $(Cluster) or a JDF's $JOB stands for. They hold for as long as the job has that token.
CREATE TABLE job_number (position INTEGER PRIMARY KEY, number INTEGER NOT NULL, token TEXT NOT NULL);
INSERT INTO job_number SELECT 0, 1, token FROM job;

-- While a file at home is being appended to: from `start` on, the bytes with this digest give way to those of the file `appending`.
CREATE TABLE splice (path TEXT NOT NULL, phase INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL, digest TEXT NOT NULL);
