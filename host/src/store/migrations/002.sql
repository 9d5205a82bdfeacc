-- The identity that a message shares with its copies in other threads.
ALTER TABLE sources ADD COLUMN alias BLOB;
CREATE INDEX sources_by_alias ON sources (alias) WHERE alias IS NOT NULL;
ALTER TABLE forgotten ADD COLUMN alias BLOB;

-- Where a transcript's message stands in its thread, and whether the owner took its turn back.
ALTER TABLE sources ADD COLUMN position INTEGER;
ALTER TABLE sources ADD COLUMN rolled_back INTEGER NOT NULL DEFAULT 0;

-- The hash of the id of the session whose subagent this is.
ALTER TABLE sessions ADD COLUMN parent BLOB;

-- The session that was off the record when this window's session took its place.
ALTER TABLE windows ADD COLUMN inherited_from TEXT;

-- The version of the transcript reader under which it was made. Null stands for 1.
ALTER TABLE tombstones ADD COLUMN reader INTEGER;

-- When something was last erased under each version of the reader, and in which sessions.
CREATE TABLE erasure_times (
    reader INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (reader, at)
) STRICT, WITHOUT ROWID;

CREATE TABLE erased_sessions (
    origin BLOB NOT NULL,       -- the hash of the session's id
    reader INTEGER NOT NULL,
    PRIMARY KEY (origin, reader)
) STRICT, WITHOUT ROWID;

-- The hook reads each transcript once more from its start, which fills the new columns.
UPDATE cursors SET position = '{}';

-- Words that are never stored again. The key of the fingerprints is a file beside the store.
CREATE TABLE kept_out (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    fingerprint BLOB NOT NULL
) STRICT;

-- The files whose secret values are masked, and stopped by the guard.
CREATE TABLE watched (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL
) STRICT;

-- A project's remotes, and the identities that it had before a rename or a merge.
CREATE TABLE project_names (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL,
    is_remote INTEGER NOT NULL,
    identity TEXT NOT NULL
) STRICT;
CREATE INDEX project_names_by_project ON project_names (project);
CREATE INDEX folders_by_project ON folders (project);

-- Which checkout on this machine was in a folder. The last row of a mark is where it is now.
CREATE TABLE checkouts (
    id INTEGER PRIMARY KEY,
    mark BLOB NOT NULL,         -- the hash of an inode and its birth
    folder INTEGER NOT NULL,
    history BLOB,               -- the hash of its reflog's first line
    remote INTEGER,             -- its origin, among project_names
    former INTEGER              -- and the one before
) STRICT;
CREATE INDEX checkouts_by_mark ON checkouts (mark);
CREATE INDEX checkouts_by_folder ON checkouts (folder);

-- The log's rows keep the number of a project that was merged into another.
CREATE TABLE merged_projects (
    was INTEGER PRIMARY KEY,
    project INTEGER NOT NULL
) STRICT;

-- A forgotten project's identities, encrypted under one of its names, of which `lock` is a hash.
CREATE TABLE sealed_names (
    lock BLOB NOT NULL,
    names BLOB NOT NULL,
    PRIMARY KEY (lock, names)
) STRICT, WITHOUT ROWID;

ALTER TABLE exclusions ADD COLUMN mark BLOB;
ALTER TABLE exclusions ADD COLUMN remotes TEXT;

ALTER TABLE sessions ADD COLUMN branch TEXT;
CREATE INDEX actions ON sources (project) WHERE kind = 'action';

-- The vectors of 128 sources to a row. Each is a source's id in 4 bytes, and 384 signs.
CREATE TABLE vectors (
    block INTEGER PRIMARY KEY,
    entries BLOB NOT NULL
) STRICT;
