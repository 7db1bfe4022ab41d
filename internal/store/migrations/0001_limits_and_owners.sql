-- Times are milliseconds since 1970.

-- What each team or key has used. The period is a day (2027-01-31) or a month (2027-01), counted
-- in dollars, or "minute", counted in requests that drain away at the account's rate limit.
CREATE TABLE sluice_usage (
    period  TEXT NOT NULL,
    account TEXT NOT NULL,
    amount  DOUBLE PRECISION NOT NULL,
    updated BIGINT NOT NULL,
    PRIMARY KEY (period, account)
);

-- The running processes. One that has not been seen for a few seconds loses its leases.
CREATE TABLE sluice_replicas (
    replica TEXT PRIMARY KEY,
    seen    BIGINT NOT NULL
);

-- The part of a limit that a replica may use without asking.
CREATE TABLE sluice_leases (
    replica  TEXT NOT NULL REFERENCES sluice_replicas ON DELETE CASCADE,
    period   TEXT NOT NULL,
    account  TEXT NOT NULL,
    reported DOUBLE PRECISION NOT NULL, -- all that the replica has added to sluice_usage, so that nothing is added twice
    reserved DOUBLE PRECISION NOT NULL, -- for its requests under way
    granted  DOUBLE PRECISION NOT NULL, -- including what is reserved
    PRIMARY KEY (replica, period, account)
);

-- Who made each object at a provider. An object is written as kind/id, such as files/file-abc123.
CREATE TABLE sluice_owners (
    object  TEXT PRIMARY KEY,
    owner   TEXT NOT NULL,
    dollars DOUBLE PRECISION NOT NULL, -- for a batch's input file, the estimated cost of running it
    expires BIGINT                     -- when the row may be deleted; NULL is never
);
CREATE INDEX sluice_owners_expires ON sluice_owners (expires);
