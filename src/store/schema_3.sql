-- From version 2 of the results database to version 3.

-- How long tuning searched beyond the listed candidates: quick, full or '3 s'. NULL in untimed and in older runs.
ALTER TABLE runs ADD COLUMN effort TEXT;

-- The size of the copy of B that the untimed `pack` step makes, and that step's own time. NULL without one.
ALTER TABLE measurements ADD COLUMN packed_bytes INTEGER;
ALTER TABLE measurements ADD COLUMN pack_us REAL;

-- It read the groups' offsets on the host, and the wait for them is not in its time.
ALTER TABLE measurements ADD COLUMN host_offsets INTEGER NOT NULL DEFAULT 0;

-- How many candidates tuning timed to find this winner. NULL for other rows, and for a remembered winner.
ALTER TABLE measurements ADD COLUMN candidates_timed INTEGER;

-- Winners of kernels that search. Unlike `tunings` they outlive a rebuild, since they only enter the next tuning.
CREATE TABLE search_winners (
    card     TEXT NOT NULL, -- its name
    kernel   TEXT NOT NULL,
    versions TEXT NOT NULL, -- the libraries that it loaded
    case_key TEXT NOT NULL,
    seconds  REAL NOT NULL, -- that the search was given
    label    TEXT NOT NULL, -- the winning candidate
    PRIMARY KEY (card, kernel, versions, case_key, seconds)
) WITHOUT ROWID;
