-- A store in format 1, with rows as sluice writes them. Every later release must open it, so it never changes.

CREATE TABLE sluice_usage (
    period  TEXT NOT NULL,
    account TEXT NOT NULL,
    amount  DOUBLE PRECISION NOT NULL,
    updated BIGINT NOT NULL,
    PRIMARY KEY (period, account)
);

CREATE TABLE sluice_replicas (
    replica TEXT PRIMARY KEY,
    seen    BIGINT NOT NULL
);

CREATE TABLE sluice_leases (
    replica  TEXT NOT NULL REFERENCES sluice_replicas ON DELETE CASCADE,
    period   TEXT NOT NULL,
    account  TEXT NOT NULL,
    reported DOUBLE PRECISION NOT NULL,
    reserved DOUBLE PRECISION NOT NULL,
    granted  DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (replica, period, account)
);

CREATE TABLE sluice_owners (
    object  TEXT PRIMARY KEY,
    owner   TEXT NOT NULL,
    dollars DOUBLE PRECISION NOT NULL,
    expires BIGINT
);
CREATE INDEX sluice_owners_expires ON sluice_owners (expires);

CREATE TABLE sluice_migrations (version INTEGER PRIMARY KEY);
INSERT INTO sluice_migrations VALUES (1);
INSERT INTO sluice_usage VALUES ('2026-12', 'team:hr', 12.5, 1798282800000), ('2026-12-26', 'team:hr', 0.75, 1798282800000);
INSERT INTO sluice_replicas VALUES ('OLD', 1798282800000);
INSERT INTO sluice_leases VALUES ('OLD', '2026-12', 'team:hr', 12.5, 0, 100);
INSERT INTO sluice_owners VALUES ('files/file-abc', 'team:hr', 0.25, NULL), ('responses/resp_old', 'team:hr', 0, 1);
