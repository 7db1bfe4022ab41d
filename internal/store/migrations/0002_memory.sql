-- Long-term memory. These tables stay empty unless memory.enabled is set.

CREATE TABLE sluice_memory_spaces (
    space      TEXT PRIMARY KEY, -- a hash of the next four
    team       TEXT NOT NULL,
    client     TEXT NOT NULL,
    end_user   TEXT NOT NULL,
    name       TEXT NOT NULL,
    version    BIGINT NOT NULL,  -- rises with every change to one of its records
    busy_until BIGINT NOT NULL   -- one replica is embedding or distilling it until then
);

CREATE TABLE sluice_memory_records (
    space    TEXT NOT NULL,
    id       TEXT NOT NULL,
    seq      BIGINT NOT NULL,  -- the space's version when the record was added
    changed  BIGINT NOT NULL,  -- and when it last changed, so that a replica can ask what is new
    written  BIGINT NOT NULL,  -- the time of that change
    state    TEXT NOT NULL,    -- current, superseded, or forgotten, which leaves only the id
    kind     TEXT NOT NULL,
    topic    TEXT NOT NULL,
    session  TEXT NOT NULL,
    said     BIGINT NOT NULL,
    level    INTEGER NOT NULL,
    body     TEXT NOT NULL,
    findings TEXT NOT NULL,    -- JSON: where in body the values are
    sources  TEXT NOT NULL,    -- JSON: the ids of the records that it was derived from
    pending  INTEGER NOT NULL, -- 1 until it has been distilled
    embedder TEXT NOT NULL,    -- the model that made vector
    vector   BYTEA,
    PRIMARY KEY (space, id)
);
CREATE INDEX sluice_memory_changed ON sluice_memory_records (space, changed);
CREATE INDEX sluice_memory_said ON sluice_memory_records (state, said);
CREATE INDEX sluice_memory_embedder ON sluice_memory_records (state, embedder, space);
CREATE INDEX sluice_memory_pending ON sluice_memory_records (space, seq) WHERE pending = 1;

-- Which notes each turn of a conversation was given. It holds hashes and ids, and no text.
CREATE TABLE sluice_memory_pins (
    pin     TEXT PRIMARY KEY,
    space   TEXT NOT NULL,
    turn    TEXT NOT NULL,    -- the id of the turn's own record
    notes   TEXT NOT NULL,    -- JSON
    private INTEGER NOT NULL, -- 1 if the answer may hold something of an S3 record
    written BIGINT NOT NULL
);
CREATE INDEX sluice_memory_pins_space ON sluice_memory_pins (space, written);
CREATE INDEX sluice_memory_pins_written ON sluice_memory_pins (private, written);
