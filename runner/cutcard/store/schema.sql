-- Today's format. A change here needs a migration.

CREATE TABLE league (
    record TEXT NOT NULL, ended INTEGER NOT NULL, contest TEXT, terms TEXT, plan TEXT, run TEXT
);
CREATE TABLE entrants (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE plan (
    position INTEGER PRIMARY KEY, match TEXT NOT NULL, sample INTEGER NOT NULL,
    stage INTEGER NOT NULL DEFAULT 0, table_number INTEGER, seating TEXT
);
CREATE INDEX plan_by_match ON plan (match);
CREATE TABLE terms (digest TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE matches (
    id TEXT PRIMARY KEY, terms TEXT NOT NULL, deal TEXT NOT NULL, guards TEXT NOT NULL,
    moves BLOB NOT NULL, line_up TEXT
);
CREATE INDEX matches_by_line_up ON matches (deal, line_up);
CREATE TABLE failed_matches (id TEXT PRIMARY KEY, answers BLOB NOT NULL);
CREATE TABLE versions (id TEXT, version TEXT, record TEXT, PRIMARY KEY (id, version));
CREATE TABLE seats (
    match TEXT NOT NULL, seat INTEGER NOT NULL, player TEXT NOT NULL, name TEXT,
    score REAL NOT NULL, luck REAL, fault TEXT, substitutions TEXT, usage TEXT NOT NULL,
    mistakes BLOB, log BLOB, per_bet REAL, mean_bet REAL, PRIMARY KEY (match, seat)
);
CREATE INDEX seats_by_player ON seats (player);
CREATE TABLE season (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE season_matches (match TEXT PRIMARY KEY, night INTEGER NOT NULL);

-- The tables of history.py.
CREATE TABLE seeds (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE graded_plan (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE unshown_marks (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE dealt (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE worksheets (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE overrides (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE marking (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE shown_flags (key TEXT PRIMARY KEY, value TEXT NOT NULL);
