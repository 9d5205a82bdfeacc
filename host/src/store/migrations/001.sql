-- Times are milliseconds since 1970. AUTOINCREMENT keeps an id from being given out twice.

CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL
) STRICT;
CREATE INDEX projects_by_identity ON projects (identity);

-- The checkouts that a project was seen in, so that it can be named after they are gone.
CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL,
    path TEXT NOT NULL
) STRICT;
CREATE INDEX folders_by_path ON folders (path);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL,
    name TEXT NOT NULL,
    agent TEXT
) STRICT;
CREATE INDEX sessions_by_name ON sessions (name);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL,
    origin BLOB NOT NULL,       -- shared by an item's revisions
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    association TEXT,
    name TEXT,                  -- the producer's id
    session INTEGER,
    turn INTEGER,               -- its position in the session
    at INTEGER,
    stored_at INTEGER NOT NULL,
    edition INTEGER NOT NULL DEFAULT 0,     -- how often words were cut from it
    text TEXT NOT NULL
) STRICT;
CREATE INDEX sources_by_origin ON sources (origin);
CREATE INDEX sources_by_project ON sources (project, at);
CREATE INDEX sources_by_session ON sources (session, turn);

-- The files that sources were read from, which forgetting names as remaining copies.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL
) STRICT;
CREATE INDEX files_by_path ON files (path);

CREATE TABLE copies (
    source INTEGER NOT NULL,
    file INTEGER NOT NULL,
    PRIMARY KEY (source, file)
) STRICT, WITHOUT ROWID;
CREATE INDEX copies_by_file ON copies (file);

-- The transcripts that the hook follows, and where it stopped in each.
CREATE TABLE cursors (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL,
    path TEXT NOT NULL,
    inode INTEGER NOT NULL,
    length INTEGER NOT NULL,
    position TEXT NOT NULL,     -- JSON of line numbers, offsets and the last origin
    seen_at INTEGER NOT NULL
) STRICT;
CREATE INDEX cursors_by_path ON cursors (path);
CREATE INDEX cursors_by_project ON cursors (project, seen_at);

CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL,
    origin BLOB NOT NULL,
    kind TEXT NOT NULL,
    stance TEXT,
    rules INTEGER NOT NULL,
    quarantined INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    replaces INTEGER NOT NULL,
    supersedes INTEGER,
    holder INTEGER,
    state TEXT NOT NULL,
    ground TEXT NOT NULL,
    at INTEGER NOT NULL,
    memory INTEGER,             -- in a memory's versions: the id of the first
    note INTEGER,               -- and the source that this one cites whole
    retired INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0,
    is_json INTEGER NOT NULL DEFAULT 0,     -- its text is a JSON document
    key TEXT,                   -- null once it was forgotten by text
    text TEXT NOT NULL,
    why TEXT
) STRICT;
CREATE INDEX records_by_key ON records (project, key);
CREATE INDEX records_by_predecessor ON records (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX records_by_memory ON records (memory) WHERE memory IS NOT NULL;
CREATE INDEX records_by_note ON records (note) WHERE note IS NOT NULL;

CREATE TABLE options (
    id INTEGER PRIMARY KEY,
    record INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    text TEXT NOT NULL,
    why TEXT
) STRICT;
CREATE INDEX options_by_record ON options (record);

CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    record INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX labels_by_record ON labels (record);

CREATE TABLE citations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record INTEGER NOT NULL,
    source INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    role TEXT,
    option INTEGER,             -- the position of the option that it is evidence on
    retracted INTEGER NOT NULL DEFAULT 0,
    lost INTEGER NOT NULL DEFAULT 0     -- its words were forgotten
) STRICT;
CREATE INDEX citations_by_record ON citations (record);
CREATE INDEX citations_by_source ON citations (source);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    record INTEGER NOT NULL,
    at INTEGER NOT NULL,
    before TEXT,
    after TEXT NOT NULL,
    ground TEXT NOT NULL,
    cause TEXT NOT NULL,
    log INTEGER NOT NULL
) STRICT;
CREATE INDEX changes_by_record ON changes (record);

CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL,
    at INTEGER NOT NULL,
    memories INTEGER NOT NULL,  -- how many it had when it was made
    label TEXT
) STRICT;

CREATE TABLE checkpoint_versions (
    checkpoint INTEGER NOT NULL,
    record INTEGER NOT NULL,
    PRIMARY KEY (checkpoint, record)
) STRICT, WITHOUT ROWID;
CREATE INDEX checkpoint_versions_by_record ON checkpoint_versions (record);

-- The writes that came with an idempotency key.
CREATE TABLE replays (
    project INTEGER NOT NULL,
    digest BLOB NOT NULL,       -- of that key
    operation TEXT NOT NULL,
    subject INTEGER NOT NULL,   -- the record or the checkpoint
    log INTEGER NOT NULL,
    PRIMARY KEY (project, digest)
) STRICT, WITHOUT ROWID;

-- Stretches of time in which nothing is stored.
CREATE TABLE windows (
    id INTEGER PRIMARY KEY,
    session TEXT,               -- null for a window over the whole store
    project INTEGER,            -- that session's
    opened INTEGER NOT NULL,
    closed INTEGER,
    prompted INTEGER NOT NULL   -- its session had the project's latest prompt
) STRICT;
CREATE INDEX open_windows ON windows (id) WHERE closed IS NULL;

-- The sessions that were active in a window over the whole store.
CREATE TABLE window_sessions (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    opened INTEGER NOT NULL     -- when that window opened
) STRICT;

CREATE TABLE resume_notes (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;

-- Projects that nothing is stored from. They need not be in `projects`.
CREATE TABLE exclusions (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL,
    folder TEXT
) STRICT;

CREATE TABLE tombstones (
    origin BLOB PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- Refs that read as forgotten. A cut is listed so that asking for it again cuts nothing new.
CREATE TABLE forgotten (
    ref TEXT PRIMARY KEY,
    project INTEGER NOT NULL,
    at INTEGER NOT NULL,
    log INTEGER NOT NULL,
    origin BLOB
) STRICT, WITHOUT ROWID;

CREATE TABLE log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    via TEXT NOT NULL,
    operation TEXT NOT NULL,
    project INTEGER,
    refs TEXT NOT NULL,
    counts TEXT NOT NULL,
    chain BLOB NOT NULL
) STRICT;

-- Outside the chain, so that words can be cut from it.
CREATE TABLE log_texts (
    id INTEGER PRIMARY KEY,     -- that of the row in log
    record INTEGER,
    key TEXT,
    reason TEXT
) STRICT;
CREATE INDEX log_texts_by_record ON log_texts (record) WHERE record IS NOT NULL;

-- A half-finished merge keeps whole terms of deleted rows, so merging is all or nothing.
-- hashsize is the memory for new terms. With this much, a batch of sources makes one segment.
CREATE VIRTUAL TABLE source_index USING fts5 (terms, content = '', tokenize = 'porter ascii');
INSERT INTO source_index (source_index, rank)
    VALUES ('secure-delete', 1), ('automerge', 0), ('crisismerge', 8), ('hashsize', 16777216);

CREATE VIRTUAL TABLE record_index USING fts5 (terms, content = '', tokenize = 'porter ascii');
INSERT INTO record_index (record_index, rank)
    VALUES ('secure-delete', 1), ('automerge', 0), ('crisismerge', 8);
