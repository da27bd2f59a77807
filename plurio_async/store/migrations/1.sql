-- One result of normalising. It is pending until a record points to it, and never changes.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    digest INTEGER NOT NULL,   -- of all that went in: rows, what they refer to, rules, code
    content INTEGER NOT NULL,  -- of what came out
    state TEXT NOT NULL,       -- live, cancelled, omitted or unpublished
    title TEXT NOT NULL,
    starts INTEGER,            -- wall-clock seconds
    ends INTEGER,
    sure INTEGER NOT NULL,     -- 0 if an unreadable date may lie after `ends`
    links BLOB NOT NULL,       -- JSON: place, meeting point, organisers, people, categories
    notes BLOB                 -- JSON: who is in charge, and the notes; an omission is the last
);
CREATE INDEX versions_by_key ON versions (source, key, digest);

-- The bulky half of a version, kept apart so that scans of `versions` stay quick.
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY,
    raw BLOB NOT NULL,  -- MessagePack: the rows, in the order of `sources.columns`
    data BLOB NOT NULL  -- JSON: the event without its links
);

-- What is published.
CREATE TABLE records (
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    content INTEGER NOT NULL,
    change INTEGER NOT NULL,
    changed_at TEXT NOT NULL,
    run INTEGER NOT NULL,  -- of the last change
    since INTEGER,         -- the run since which it is fit to publish; NULL while it is not
    gone INTEGER,          -- the run in which it last stopped being so
    deleted_at TEXT,
    PRIMARY KEY (source, key)
) WITHOUT ROWID;

-- The places, people, organisations and pictures that published records refer to.
CREATE TABLE guide (
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    raw BLOB NOT NULL,
    ref INTEGER NOT NULL,  -- hash of `data`, by which links name it
    data BLOB,
    notes BLOB,
    deleted_at TEXT,
    UNIQUE (source, kind, key)
);

CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    columns TEXT NOT NULL,  -- JSON: the column names of each kind of record
    guide INTEGER NOT NULL, -- digest of its rows in `guide`
    fetched_at TEXT NOT NULL
);

CREATE TABLE outputs (
    name TEXT PRIMARY KEY,
    run INTEGER NOT NULL,
    published_at TEXT NOT NULL,
    exported INTEGER NOT NULL,
    sources TEXT NOT NULL  -- JSON: those it drew on
);

-- What an output's published file does differently from the records.
CREATE TABLE remarks (
    output TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    cause TEXT NOT NULL,
    reason TEXT NOT NULL,
    omitted INTEGER NOT NULL,
    loss INTEGER NOT NULL  -- 0 none, 1 at the common place, 2 left out
);
CREATE INDEX remarks_by_key ON remarks (source, key);

CREATE TABLE feed (
    change INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    digest INTEGER,
    deleted_at TEXT,
    data BLOB
);

CREATE TABLE listings (
    key TEXT PRIMARY KEY,  -- hash of the address, which may hold a password
    fetched_at TEXT NOT NULL,
    body BLOB NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    as_of TEXT NOT NULL,
    started_at TEXT NOT NULL,
    finished_at TEXT,
    exit_code INTEGER,
    exported INTEGER,
    omitted INTEGER,
    problems TEXT
);

CREATE TABLE counter (change INTEGER NOT NULL);
INSERT INTO counter VALUES (0);
