-- The latest trials of each cheap model, for trials.quality_floor.
CREATE TABLE sluice_verdicts (
    team     TEXT NOT NULL, -- empty for clients without a team
    tier     TEXT NOT NULL,
    model    TEXT NOT NULL,
    verdicts TEXT NOT NULL, -- a character for each trial, oldest first: + if the cheap answer was as good, - if not
    PRIMARY KEY (team, tier, model)
);
