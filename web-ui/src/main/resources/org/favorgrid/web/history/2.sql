-- The latest run of each of this lab's jobs, for its page. Times are milliseconds since 1970.
CREATE TABLE job (
    user TEXT NOT NULL,
    id TEXT NOT NULL,
    token TEXT NOT NULL,
    state TEXT NOT NULL,            -- how it ended, or RUNNING if the peer has not been told
    began INTEGER NOT NULL,
    ended INTEGER NOT NULL,         -- or when it was last saved, while it was active
    shared_groups INTEGER NOT NULL, -- the task groups below this number may have gone to other labs
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    total INTEGER NOT NULL,
    succeeded INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    kept INTEGER NOT NULL,
    costs TEXT NOT NULL,            -- this and the next are JSON
    stream TEXT NOT NULL,
    PRIMARY KEY (user, id)
);

-- What only a job's own page shows.
CREATE TABLE job_detail (
    user TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,             -- failures or attempts
    token TEXT NOT NULL,
    list BLOB NOT NULL,             -- JSON, compressed with gzip
    PRIMARY KEY (user, id, kind)
);

-- The key from which the secrets in jobs' links are made.
CREATE TABLE link_key (secret TEXT NOT NULL);
