-- The journal that release 0.1.0 left of the job in ReleasedJournalIT, as sqlite3 dumps it.
CREATE TABLE job (
    folder TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    token TEXT NOT NULL,            -- the grid's name for it; new when it starts afresh
    secret INTEGER NOT NULL,        -- goes into each task's key
    created INTEGER NOT NULL,       -- when it last started afresh, in milliseconds since 1970
    run INTEGER NOT NULL,           -- counts the brokers that have had it
    needs_own_path INTEGER NOT NULL DEFAULT 0,
    on_grid INTEGER NOT NULL DEFAULT 0,
    home_only INTEGER NOT NULL DEFAULT 0,
    pid INTEGER NOT NULL DEFAULT 0,
    pid_started INTEGER NOT NULL DEFAULT 0,
    started INTEGER NOT NULL DEFAULT 0,
    ended INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'RUNNING',
    total INTEGER NOT NULL DEFAULT 0,
    running INTEGER NOT NULL DEFAULT 0,
    succeeded INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    attempts_lost INTEGER NOT NULL DEFAULT 0,
    bytes_sent INTEGER NOT NULL DEFAULT 0,     -- these five are of the latest run
    bytes_saved INTEGER NOT NULL DEFAULT 0,
    replica_millis INTEGER NOT NULL DEFAULT 0,
    preempted_millis INTEGER NOT NULL DEFAULT 0,
    check_millis INTEGER NOT NULL DEFAULT 0,
    held INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '', -- why tasks wait
    error TEXT NOT NULL DEFAULT ''   -- why the job stopped, if no task is to blame
);
INSERT INTO job VALUES('{folder}','{folder}/tasks.txt','tasks','62874d7728281c5ab384d76d4525ea86',-1052050488734569054,1798901442886,1,0,0,0,9644,1798901441220,1798901442886,1798901443494,'FAILED',3,0,2,1,3,0,9,0,0,0,0,0,'','');
CREATE TABLE task (
    number INTEGER PRIMARY KEY,
    line INTEGER NOT NULL,          -- zero for the command line
    part INTEGER NOT NULL,          -- its profile
    command TEXT NOT NULL,
    script TEXT,                    -- null when it is the command itself
    parameters TEXT NOT NULL,       -- names and values in turn, each ended by a NUL
    recipe INTEGER NOT NULL,        -- hash of the command and the options that shape it
    key INTEGER NOT NULL,           -- hash of the secret, the recipe and the inputs
    inputs BLOB NOT NULL,
    input_bytes INTEGER NOT NULL,
    bulk BLOB,                      -- its largest inputs, as the files of a manifest
    named TEXT NOT NULL,            -- these three are paths, each ended by a NUL
    appends TEXT NOT NULL,
    logs TEXT NOT NULL,
    transfers TEXT NOT NULL,        -- what comes back, as Fields writes it
    state TEXT NOT NULL,            -- WAITING, HELD (for its lab's sample), ACCEPTED (being placed), SUCCEEDED or FAILED
    attempts INTEGER NOT NULL,
    result INTEGER,                 -- the attempt that decided it
    checkpoint INTEGER              -- the attempt that it goes on from
);
INSERT INTO task VALUES(1,1,0,'echo $RANDOM$RANDOM > mark; sort in > sorted; echo one >> log; echo first','echo $RANDOM$RANDOM > mark; { sort in > sorted; __favor_ran ''sort'' $?; }; echo one >> log; echo first','',47922430389376058,-3958526939551716493,X'01000000010002696e0001a4000018f6fb54a382fabcaea8a04c2f293417e499bf5de2def8ebb1ed40264d128a67180ea56fbe4600ff000000000000000400000000',4,NULL,'mark','log','','','SUCCEEDED',1,4294967297,NULL);
INSERT INTO task VALUES(2,2,0,'tr a-z A-Z < old > new; rm old; echo two >> log','{ tr a-z A-Z < old > new; __favor_ran ''tr'' $?; }; { rm old; __favor_ran ''rm'' $?; }; echo two >> log','',-3950486858039110015,-8414810338570467141,X'010000000100036f6c640001a4000018f6fb54a382fabcb9e68e1bea3e5b19ca6b2f98b73a54b73daafaa250484902e09982e07a12e733000000000000000500000000',5,NULL,'a-z','log','','','SUCCEEDED',1,4294967298,NULL);
INSERT INTO task VALUES(3,3,0,'[ -e "$GATE" ] || exit 3; echo three >> log; echo last',NULL,'',5439502217304824633,3505105494741155125,X'010000000000000000',0,NULL,'-e','log','','','FAILED',1,4294967299,NULL);
CREATE TABLE profile (
    part INTEGER PRIMARY KEY,
    cpus INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    gpus INTEGER NOT NULL,
    uses TEXT NOT NULL,
    disk INTEGER NOT NULL,
    duration_millis INTEGER NOT NULL,
    requirements TEXT NOT NULL,     -- each expression, and why it is there
    rank TEXT NOT NULL,
    timeout_millis INTEGER NOT NULL,
    retries INTEGER NOT NULL,       -- -1 for the default
    hopeless TEXT NOT NULL,
    checkpoint_code INTEGER NOT NULL,
    conditions TEXT NOT NULL,
    engine TEXT NOT NULL
);
INSERT INTO profile VALUES(0,1,0,0,'',0,0,'','',0,-1,'',0,'','');
CREATE TABLE saved (digest TEXT NOT NULL, attempt INTEGER NOT NULL, PRIMARY KEY (digest, attempt)) WITHOUT ROWID;
CREATE TABLE finish (sequence INTEGER PRIMARY KEY, task INTEGER NOT NULL);
INSERT INTO finish VALUES(1,2);
INSERT INTO finish VALUES(2,1);
INSERT INTO finish VALUES(3,3);
CREATE TABLE attempt (
    serial INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    seal INTEGER NOT NULL,
    lab TEXT NOT NULL,
    lab_name TEXT NOT NULL,
    worker TEXT NOT NULL,
    slot INTEGER NOT NULL,
    reason TEXT NOT NULL,           -- why it went there
    state TEXT NOT NULL,            -- RUNNING, SUCCEEDED, CHECKPOINTED, FAILED, LOST or DROPPED
    exit_status INTEGER NOT NULL DEFAULT -1,
    cause TEXT NOT NULL DEFAULT '',
    millis INTEGER NOT NULL DEFAULT 0,
    peak_memory INTEGER NOT NULL DEFAULT 0,
    stdout TEXT,
    stdout_size INTEGER NOT NULL DEFAULT 0,
    stderr TEXT,
    stderr_size INTEGER NOT NULL DEFAULT 0,
    outputs BLOB
);
INSERT INTO attempt VALUES(4294967297,1,1002989159094576154,'00000000000000000000000000000000','local','local',0,'next in line','SUCCEEDED',0,'',9,0,'b640e840b19d378660b32fb51ae18d67dccb4a8596a29e7bd72c1b2ae5928f41',6,NULL,0,X'010000000200046d61726b0001a4000018f6fb54ed06a98ed47a00ff6e4af903b4a0e51f9e5c915541e7257f31727b24894799aec904177d000000000000000b0006736f727465640001a4000018f6fb54ed32d452911169ddaaf146aff539f58c26c489af3b892dff0fe283c1c264c65ae5aa59a2000000000000000400000000');
INSERT INTO attempt VALUES(4294967298,2,-2459608633563389136,'00000000000000000000000000000000','local','local',1,'next in line','SUCCEEDED',0,'',4,0,NULL,0,NULL,0,X'010000000200036e65770001a4000018f6fb54ec77bcf4052ab3bc0b8216dbf60e7a69b7cc85c30d6e26ae33f36ded5031ac285b4c17c3000000000000000500036f6c64030000000000000000');
INSERT INTO attempt VALUES(4294967299,3,-2882565565844180659,'00000000000000000000000000000000','local','local',1,'next in line','FAILED',3,'exit 3',3,0,NULL,0,NULL,0,NULL);
CREATE TABLE cause (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL,
    text TEXT NOT NULL,
    tasks INTEGER NOT NULL,
    first INTEGER NOT NULL,
    UNIQUE (state, text)
);
INSERT INTO cause VALUES(1,'FAILED','exit 3',1,3);
CREATE TABLE caused (task INTEGER PRIMARY KEY, cause INTEGER NOT NULL);
INSERT INTO caused VALUES(3,1);
CREATE TABLE content (attempt INTEGER NOT NULL, digest TEXT NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (attempt, digest));
INSERT INTO content VALUES(4294967298,'27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a',X'74776f0a');
INSERT INTO content VALUES(4294967297,'2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',X'6f6e650a');
INSERT INTO content VALUES(4294967297,'b640e840b19d378660b32fb51ae18d67dccb4a8596a29e7bd72c1b2ae5928f41',X'66697273740a');
CREATE TABLE listing (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE lab_results (name TEXT PRIMARY KEY, results INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO lab_results VALUES('local',2);
CREATE TABLE verdict (lab TEXT PRIMARY KEY, name TEXT NOT NULL, honest INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE file (
    path TEXT PRIMARY KEY,
    run INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    size INTEGER NOT NULL,
    content TEXT,                   -- null unless it is an input
    settled INTEGER NOT NULL,       -- old enough when hashed that a later write must change its stamp
    reader INTEGER,                 -- up to two tasks that take it
    other_reader INTEGER,
    program INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO file VALUES('in',1,'4:1798901442120186556:1798901442120186556:2179542',4,'aea8a04c2f293417e499bf5de2def8ebb1ed40264d128a67180ea56fbe4600ff',0,1,NULL,0);
INSERT INTO file VALUES('old',1,'5:1798901442120186556:1798901442120186556:2179543',5,'b9e68e1bea3e5b19ca6b2f98b73a54b73daafaa250484902e09982e07a12e733',0,2,NULL,0);
INSERT INTO file VALUES('tasks.txt',1,'177:1798901442118175507:1798901442118175507:2179541',177,NULL,0,NULL,NULL,1);
CREATE TABLE written (
    path TEXT PRIMARY KEY,
    attempt INTEGER NOT NULL,
    content TEXT NOT NULL,
    stamp TEXT NOT NULL,
    created INTEGER NOT NULL,       -- nothing was there before this job
    command INTEGER NOT NULL,       -- hash of the command that wrote it
    listed INTEGER NOT NULL         -- that command is in the list as it now is
) WITHOUT ROWID;
INSERT INTO written VALUES('log',0,'c3f9c8c283a2b1f2f1896f27a01cbe3cddc0c9d93f752e4639035a0f5b36f6e8','8:1798901443468626144:1798901443484186619:2179816',1,-4145532028995320785,1);
INSERT INTO written VALUES('mark',4294967297,'d47a00ff6e4af903b4a0e51f9e5c915541e7257f31727b24894799aec904177d','11:1798901443353553294:1798901443443894677:2179820',1,-4145532028995320785,1);
INSERT INTO written VALUES('new',4294967298,'052ab3bc0b8216dbf60e7a69b7cc85c30d6e26ae33f36ded5031ac285b4c17c3','5:1798901443344186612:1798901443426779300:2179819',1,6058753789563136969,1);
INSERT INTO written VALUES('old',4294967298,'nothing','0:0:0:0',0,6058753789563136969,1);
INSERT INTO written VALUES('sorted',4294967297,'911169ddaaf146aff539f58c26c489af3b892dff0fe283c1c264c65ae5aa59a2','4:1798901443356447826:1798901443444659879:2179822',1,-4145532028995320785,1);
CREATE TABLE part (
    path TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    digest TEXT NOT NULL,
    size INTEGER NOT NULL,
    mode INTEGER NOT NULL,
    applied INTEGER NOT NULL DEFAULT 0,
  start INTEGER,                  -- where a stream is about to write it, or has
    PRIMARY KEY (path, attempt)
) WITHOUT ROWID;
INSERT INTO part VALUES('log',4294967297,'2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',4,420,1,NULL);
INSERT INTO part VALUES('log',4294967298,'27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a',4,420,1,NULL);
CREATE TABLE stretch (
    path TEXT NOT NULL,
    inode INTEGER NOT NULL,
    start INTEGER NOT NULL,
    size INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (path, inode)
) WITHOUT ROWID;
INSERT INTO stretch VALUES('log',0,0,8,'c3f9c8c283a2b1f2f1896f27a01cbe3cddc0c9d93f752e4639035a0f5b36f6e8');
CREATE TABLE stream (
  items INTEGER NOT NULL,         -- the last number given to one
  lines INTEGER NOT NULL,         -- how many were taken from standard input, while a rerun should skip them
  lines_hash INTEGER NOT NULL,
  deadline_millis INTEGER NOT NULL,
  per_second REAL NOT NULL
);
CREATE TABLE stage (
  position INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  backlog INTEGER NOT NULL,
  running INTEGER NOT NULL,
  done INTEGER NOT NULL,
  set_aside INTEGER NOT NULL,
  misses INTEGER NOT NULL,
  p50 INTEGER NOT NULL,
  p95 INTEGER NOT NULL,
  p99 INTEGER NOT NULL,
  more_slots INTEGER NOT NULL,
  held_by TEXT NOT NULL
);
CREATE TABLE item (
  id INTEGER PRIMARY KEY,
  origin TEXT NOT NULL,           -- the watched file, or the line
  stage TEXT NOT NULL,            -- by name, which outlasts edits to the pipeline
  value TEXT NOT NULL,            -- {item} at that stage
  stamp TEXT NOT NULL,            -- these two are of that file, if they are known
  digest TEXT NOT NULL,
  arrived INTEGER NOT NULL,
  entered INTEGER NOT NULL,       -- that stage
  missed INTEGER NOT NULL,        -- its deadline, and has been counted for it
  state TEXT NOT NULL,            -- OPEN, ASIDE or RETRY (to be let in again)
  cause TEXT NOT NULL DEFAULT '', -- these four say why it was set aside
  last_words TEXT NOT NULL DEFAULT '',
  hint TEXT NOT NULL DEFAULT '',
  files TEXT NOT NULL DEFAULT ''
);
CREATE TABLE seen (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE mark (line INTEGER PRIMARY KEY, hash INTEGER NOT NULL);
CREATE INDEX saved_by_attempt ON saved (attempt);
CREATE INDEX cause_by_size ON cause (state, tasks DESC, first);
CREATE INDEX caused_by_cause ON caused (cause);
CREATE TRIGGER task_ends AFTER UPDATE OF state ON task
WHEN new.state IN ('SUCCEEDED', 'FAILED') AND (SELECT cause FROM attempt WHERE serial = new.result) <> ''
    AND new.number NOT IN (SELECT task FROM caused)
BEGIN
    INSERT INTO cause SELECT NULL, new.state, cause, 1, new.number FROM attempt WHERE serial = new.result
        ON CONFLICT DO UPDATE SET tasks = tasks + 1, first = min(first, new.number);
    INSERT INTO caused SELECT new.number, id FROM attempt JOIN cause ON cause.state = new.state AND text = cause WHERE serial = new.result;
END;
CREATE INDEX file_by_content ON file (content) WHERE content IS NOT NULL;
CREATE INDEX item_aside ON item (origin) WHERE state = 'ASIDE';
CREATE INDEX item_retry ON item (id) WHERE state = 'RETRY';
PRAGMA user_version = 1;
