ALTER TABLE league ADD COLUMN terms TEXT;
ALTER TABLE league ADD COLUMN plan TEXT;
ALTER TABLE league ADD COLUMN run TEXT;
ALTER TABLE matches ADD COLUMN line_up TEXT;
CREATE INDEX matches_by_line_up ON matches (deal, line_up);
CREATE TABLE versions (id TEXT, version TEXT, record TEXT, PRIMARY KEY (id, version));
CREATE TABLE dealt (key TEXT PRIMARY KEY, value TEXT NOT NULL);
DROP TABLE prints;
DROP TABLE first_feedback;
