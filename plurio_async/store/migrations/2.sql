-- Format 2. The tables `bodies`, `listings` and `counter` stay as in 1.sql.

-- 0 from the moment that a run's report is to be mailed until a server has taken it.
ALTER TABLE runs ADD COLUMN told INTEGER NOT NULL DEFAULT 1;

-- The run whose delivery the guard compares with; 0 if it is to compare with none.
ALTER TABLE outputs ADD COLUMN guarded INTEGER NOT NULL DEFAULT 0;
-- Whether the guard has held it since.
ALTER TABLE outputs ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
-- Of the file that it left: the time in nanoseconds, and the digest.
ALTER TABLE outputs ADD COLUMN file_time INTEGER;
ALTER TABLE outputs ADD COLUMN file_digest TEXT;

ALTER TABLE versions RENAME TO old_versions;
ALTER TABLE records RENAME TO old_records;
ALTER TABLE feed RENAME TO old_feed;
ALTER TABLE sources RENAME TO old_sources;

-- One result of normalising. Only its digest ever changes.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    digest INTEGER,            -- of its rows, the rules and the code; NULL if it must not be reused
    mentioned BLOB NOT NULL,   -- the digests of the lookups that went in, as 64-bit integers
    day INTEGER,               -- if it depends on the day of the run: that day's ordinal
    content INTEGER NOT NULL,  -- digest of what came out
    state TEXT NOT NULL,       -- live, cancelled, omitted or unpublished
    public_id TEXT NOT NULL,
    title TEXT NOT NULL,
    called_off INTEGER NOT NULL,  -- whether the source says that it, or a date of it, is off
    timed INTEGER NOT NULL,    -- whether it has a time of day
    placed INTEGER NOT NULL,   -- 2 with a place, 1 with only a meeting point, else 0
    starts INTEGER,            -- wall-clock seconds
    ends INTEGER,
    sure INTEGER NOT NULL,     -- 0 if an unreadable date may lie after `ends`
    links TEXT NOT NULL,       -- JSON: the refs of its place, meeting point, organisers and people
    notes TEXT,                -- JSON; an omission is the last
    in_charge TEXT NOT NULL    -- whom the report names beside the notes
);

-- The versions that no record points to.
CREATE TABLE pending (
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (source, key, version)
) WITHOUT ROWID;

-- What is published. The columns from `content` to `sure` repeat the version's, to spare a join.
CREATE TABLE records (
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    content INTEGER NOT NULL,
    state TEXT NOT NULL,
    starts INTEGER,
    ends INTEGER,
    sure INTEGER NOT NULL,
    change INTEGER NOT NULL,  -- from `counter`; a new one whenever `content` changes
    changed_at TEXT NOT NULL,
    run INTEGER NOT NULL,     -- of the last change
    since INTEGER,            -- the run since which it is fit to publish; NULL while it is not
    gone INTEGER,             -- the run in which it last stopped being so
    deleted_at TEXT,
    PRIMARY KEY (source, key)
) WITHOUT ROWID;

CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    columns TEXT NOT NULL,  -- JSON: the column names of each kind of record
    zone TEXT,              -- of its records' times; NULL if it had none in format 1
    fetched_at TEXT NOT NULL
);

-- What each key of a place, person, organisation or picture stood for.
CREATE TABLE lookups (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    digest INTEGER,              -- of all that went in; NULL if it must not be reused
    published INTEGER NOT NULL,  -- 0 while it is pending
    deleted_at TEXT,
    party TEXT,                  -- the published id of a person or an organisation
    weak INTEGER NOT NULL,       -- whether that is known by name alone
    notes TEXT,                  -- JSON: on its own row
    ref INTEGER,                 -- digest of `data`, by which links name it
    data BLOB,                   -- JSON: the entry; NULL if there is none, and for a picture
    mention BLOB,                -- what the records that have the key are given
    raw BLOB NOT NULL            -- MessagePack: the source's rows
);
CREATE INDEX lookups_by_key ON lookups (source, kind, key, digest);

-- What an output makes of each record that it draws on. It can always be made again.
CREATE TABLE parts (
    output TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    recipe INTEGER NOT NULL,   -- digest of the output's settings and the code
    run INTEGER NOT NULL,      -- that made it
    change INTEGER NOT NULL,   -- the record's
    amendment INTEGER,         -- digest of what copies in other sources make of it, if anything
    instead TEXT,              -- the published id of the copy that the output has in its place
    called_off INTEGER NOT NULL,  -- whether it is cancelled or postponed, by any of its copies
    clock INTEGER,             -- the time of the run, in wall-clock seconds, if the renderer got it
    pieces BLOB NOT NULL,      -- the refs of the pieces that it needs, as 64-bit integers
    id TEXT NOT NULL,          -- the published id
    content INTEGER,           -- digest of `body`; NULL if the output leaves the event out
    ends INTEGER,              -- the event's; NULL if it is left out or cancelled
    harm INTEGER NOT NULL,     -- 0 none, 1 at a place that stands in, 2 left out
    notes TEXT,                -- JSON; an omission is the last
    in_charge TEXT NOT NULL,
    body BLOB
);
-- With these two, the guard and the search for stale parts and for notes read no bodies.
CREATE INDEX parts_by_key
    ON parts (output, source, key, recipe, change, amendment, clock, run, ends, pieces);
CREATE INDEX noted_parts ON parts (output, source, key, content, notes, in_charge)
    WHERE notes NOT NULL;

-- The events of an output's last delivery whose parts have been dropped since. Together with the
-- parts that are as old as that delivery, they are what the public has.
CREATE TABLE replaced (
    output TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    id TEXT NOT NULL,
    ends INTEGER NOT NULL,
    harm INTEGER NOT NULL,
    PRIMARY KEY (output, source, key)
) WITHOUT ROWID;
CREATE TRIGGER keep_what_the_public_has AFTER DELETE ON parts
WHEN old.ends NOT NULL AND old.run <= (SELECT guarded FROM outputs WHERE name = old.output)
BEGIN
    INSERT OR IGNORE INTO replaced
    VALUES (old.output, old.source, old.key, old.id, old.ends, old.harm);
END;

-- The losses that the guard has let pass lately, and that have not been made good.
CREATE TABLE losses (
    kind TEXT NOT NULL,            -- source or output
    name TEXT NOT NULL,
    id TEXT NOT NULL,              -- the event's published id
    ends INTEGER NOT NULL,         -- its published end
    day INTEGER NOT NULL,          -- the ordinal of the day on which it was lost
    of_upcoming INTEGER NOT NULL,  -- how many there were that day
    PRIMARY KEY (kind, name, id)
) WITHOUT ROWID;

-- What several parts share, such as a building in the guide of the plurio file.
CREATE TABLE pieces (
    output TEXT NOT NULL,
    ref INTEGER NOT NULL,
    recipe INTEGER NOT NULL,
    section TEXT NOT NULL,
    id TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (output, ref)
);

-- The notes of each output's last delivery.
CREATE TABLE output_notes (
    output TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    omitted INTEGER NOT NULL,
    notes TEXT NOT NULL,
    PRIMARY KEY (source, key, output)
) WITHOUT ROWID;

-- What an output that takes only changes has confirmed.
CREATE TABLE deliveries (
    output TEXT NOT NULL,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    content INTEGER,   -- of the part; NULL if it is to be delivered again
    revision INTEGER,  -- if the output numbers them: rises whenever `content` changes
    PRIMARY KEY (output, id)
) WITHOUT ROWID;

CREATE TABLE feed (
    change INTEGER PRIMARY KEY,
    output TEXT NOT NULL,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    deleted_at TEXT,
    data BLOB,
    UNIQUE (output, id)
);

-- What the public would notice of a change to an upcoming event.
CREATE TABLE edits (
    run INTEGER NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    differences TEXT NOT NULL,  -- JSON
    PRIMARY KEY (run, source, key)
) WITHOUT ROWID;

-- The open problems that a delivered mail has told of.
CREATE TABLE mailed (
    audience TEXT NOT NULL,    -- a source with recipients of its own; empty for those of [mail]
    problem INTEGER NOT NULL,  -- a digest
    PRIMARY KEY (audience, problem)
) WITHOUT ROWID;

-- A live portal that an output delivers to. It is known by its address, not by the output's name.
CREATE TABLE portals (
    id INTEGER PRIMARY KEY,    -- a digest of that address
    mark TEXT NOT NULL,        -- what tells our postings there from all others
    surveyed INTEGER NOT NULL  -- whether `postings` has all of ours that are there
);

-- What such a portal has from us, or may have. An event may be several postings.
CREATE TABLE postings (
    portal INTEGER NOT NULL,
    key TEXT NOT NULL,
    output TEXT NOT NULL,
    source TEXT,               -- NULL if it was found there, and is of no event that we know
    record TEXT NOT NULL,      -- the event's key in its source
    title TEXT NOT NULL,
    day TEXT,                  -- its first, in ISO form
    ends INTEGER NOT NULL,     -- wall-clock seconds
    state TEXT NOT NULL,       -- see `PostingState`
    remote INTEGER,            -- the portal's own id, once it is known to have arrived
    link TEXT NOT NULL,
    digest INTEGER,            -- of what arrived; NULL if it is to be sent again
    notes TEXT,                -- JSON: on the last try
    PRIMARY KEY (portal, key)
) WITHOUT ROWID;

-- The places and organisers that postings refer to there.
CREATE TABLE portal_entries (
    portal INTEGER NOT NULL,
    key TEXT NOT NULL,
    digest INTEGER NOT NULL,
    remote INTEGER NOT NULL,
    ours INTEGER NOT NULL,     -- whether we created it, and so may change it
    PRIMARY KEY (portal, key)
) WITHOUT ROWID;

-- From here on, what format 1 held is carried over. Its pending work is dropped.

INSERT INTO sources
SELECT name, replace(columns, '"\u0000origin"', '"\u0000row"'), (
    SELECT zone_of(v.content, b.data, v.links, v.state) FROM old_records r
    JOIN old_versions v ON v.id = r.version JOIN bodies b ON b.id = v.id
    WHERE r.source = name AND r.deleted_at IS NULL LIMIT 1
), fetched_at FROM old_sources;

DELETE FROM bodies WHERE id NOT IN (SELECT version FROM old_records);
UPDATE bodies SET data = data_with_categories(data, v.links),
    raw = coded_rows(raw, (SELECT json_extract(columns, '$.events') FROM old_sources WHERE name = v.source))
FROM old_versions v WHERE v.id = bodies.id;

INSERT INTO versions
SELECT id, source, key, NULL, x'', NULL, content_of(data, named_links(links), state), state,
    json_extract(CAST(data AS TEXT), '$.id'), title, state = 'cancelled', is_timed(data),
    CASE WHEN json_extract(CAST(links AS TEXT), '$[0]') NOT NULL THEN 2
        WHEN json_extract(CAST(links AS TEXT), '$[1]') NOT NULL THEN 1 ELSE 0 END,
    starts, ends, sure, named_links(links), coded_notes(json_extract(CAST(notes AS TEXT), '$[1]')),
    coalesce(json_extract(CAST(notes AS TEXT), '$[0]'), '')
FROM old_versions JOIN bodies USING (id);

INSERT INTO records
SELECT r.source, r.key, v.id, v.content, v.state, v.starts, v.ends, v.sure, r.change, r.changed_at,
    r.run, r.since, r.gone, r.deleted_at
FROM old_records r JOIN versions v ON v.id = r.version;

INSERT INTO lookups (source, kind, key, published, deleted_at, party, weak, notes, ref, data, raw)
SELECT source, kind, key, 1, deleted_at,
    iif(kind IN ('people', 'organisations'), json_extract(CAST(data AS TEXT), '$.id'), NULL),
    json_extract(CAST(data AS TEXT), '$.weak') IS 1, coded_notes(notes), ref, data,
    coded_rows(raw, iif(kind = 'pictures', '["url", "\u0000problem"]',
        (SELECT json_extract(columns, '$.' || kind) FROM old_sources WHERE name = source)))
FROM guide;

INSERT INTO output_notes
SELECT output, source, key, max(omitted),
    coded_notes(json_group_array(json_array(cause, reason)))
FROM (SELECT * FROM remarks ORDER BY rowid) GROUP BY output, source, key;

-- Format 1 did not note which events an output left out as duplicates, so all that may be are.
UPDATE outputs SET guarded = run;
WITH harms AS (
    SELECT output, source, key, max(omitted) AS omitted, max(loss) AS harm FROM remarks
    GROUP BY output, source, key
), lookalikes AS (
    SELECT v.starts, fold(v.title) FROM records r JOIN versions v ON v.id = r.version
    WHERE r.since NOT NULL GROUP BY 1, 2 HAVING min(r.source) != max(r.source)
)
INSERT INTO replaced
SELECT o.name, r.source, r.key, v.public_id, r.ends, coalesce(h.harm, 0)
FROM outputs o CROSS JOIN records r CROSS JOIN versions v ON v.id = r.version
LEFT JOIN harms h ON (h.output, h.source, h.key) = (o.name, r.source, r.key)
WHERE r.state = 'live' AND r.since <= o.run AND h.omitted IS NOT 1
AND r.source IN (SELECT value FROM json_each(o.sources))
AND ((r.starts, fold(v.title)) IN lookalikes) IS NOT TRUE;

INSERT INTO feed SELECT change, 'rpde', id, source, deleted_at, data FROM old_feed;
INSERT INTO deliveries (output, id, source, content)
SELECT output, id, source, digest(data) FROM feed WHERE data NOT NULL;

DROP TABLE old_versions;
DROP TABLE old_records;
DROP TABLE old_sources;
DROP TABLE old_feed;
DROP TABLE guide;
DROP TABLE remarks;
