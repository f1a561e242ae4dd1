-- schema.cc completes this with what SQL cannot work out: folded names and the published starts.

-- Names that fold alike are one owner's. Version 1 let them be several, who never audit each other.
ALTER TABLE owners ADD COLUMN folded_name TEXT NOT NULL DEFAULT '';
CREATE INDEX owners_by_folded_name ON owners (folded_name);

ALTER TABLE clock ADD COLUMN call_interval_ms INTEGER NOT NULL DEFAULT 0;

-- Bit v is set if it knows rule version v. Work that has no rules is of version 0.
ALTER TABLE workers ADD COLUMN rule_versions INTEGER NOT NULL DEFAULT 3;
ALTER TABLE campaigns ADD COLUMN rule_version INTEGER NOT NULL DEFAULT 0;
UPDATE campaigns SET rule_version = 1 WHERE kind = 'collatz';

ALTER TABLE standings ADD COLUMN confirmed_work REAL NOT NULL DEFAULT 0;
ALTER TABLE standings ADD COLUMN shortfall_campaign INTEGER; -- Where the shortfall last changed.
-- It first appeared while another device of its owner was in quarantine.
ALTER TABLE standings ADD COLUMN distrusted INTEGER NOT NULL DEFAULT 0;
-- In quarantine: its unconfirmed leases from this one on are void, or about to be.
ALTER TABLE standings ADD COLUMN doubted_from INTEGER;
UPDATE standings SET shortfall = 0, doubted_from = iif(quarantine_reason IS NULL, NULL, 0),
  confirmed_work = iif(confirmed_leases = 0, 0, (
    SELECT total((l.next_task - l.first_task) * b.task_work)
    FROM leases l JOIN blocks b ON b.id = l.block
    WHERE l.standing = standings.id AND l.state <> 'void'
      AND EXISTS (SELECT 1 FROM audits WHERE target = l.id AND state = 'agreed')));

-- The leases with ids in (after_lease, last_lease], of one worker or of all with that standing,
-- are still to be voided.
ALTER TABLE pending_voids RENAME TO old_pending_voids;
CREATE TABLE pending_voids (
  id INTEGER PRIMARY KEY,
  standing INTEGER NOT NULL REFERENCES standings,
  worker INTEGER,
  after_lease INTEGER NOT NULL,
  last_lease INTEGER NOT NULL,
  reason TEXT NOT NULL
);
INSERT INTO pending_voids (standing, after_lease, last_lease, reason)
SELECT * FROM old_pending_voids;
DROP TABLE old_pending_voids;

ALTER TABLE leases RENAME COLUMN terms TO witness_steps;
ALTER TABLE leases ADD COLUMN ending TEXT; -- NULL while it is active. See states.h.
-- Until then, the tasks that it left prefer another owner.
ALTER TABLE leases ADD COLUMN avoided_until_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE leases ADD COLUMN recalled INTEGER NOT NULL DEFAULT 0; -- Its worker was told to stop.
-- The rows of hits and witnesses that were stored under it, so that a lost one shows.
ALTER TABLE leases ADD COLUMN findings INTEGER NOT NULL DEFAULT 0;
UPDATE leases SET findings = (SELECT count(*) FROM hits WHERE lease = leases.id) +
                             (SELECT count(*) FROM witnesses WHERE lease = leases.id);
UPDATE leases SET avoided_until_ms = deadline_ms, ending = CASE
    WHEN next_task = end_task THEN 'finished'
    WHEN note IN ('handed back', 'lapsed', 'overdue') THEN note
    WHEN note LIKE 'declined%' THEN 'declined'
    WHEN note = 'lost on the way' THEN 'lost'
    WHEN note IN ('interrupted', 'revoked') OR state = 'void' THEN 'withdrawn'
    ELSE 'refused' END
  WHERE state <> 'active';

-- A dense listing's hits, as they arrive. Each report has some from all over its block, so filing
-- them one report at a time would write the whole block's pages each time.
CREATE TABLE unfiled_hits (
  lease INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  campaign INTEGER NOT NULL,
  n TEXT NOT NULL,
  delay INTEGER NOT NULL,
  shortcut_delay INTEGER NOT NULL,
  found_at INTEGER NOT NULL,
  PRIMARY KEY (lease, sequence, n)
) WITHOUT ROWID;

-- Of all the starts whose delay the ledger knows, from any campaign or table, those that no
-- smaller one of them beats. They can refute a claim, and are never an answer.
CREATE TABLE known_starts (
  steps TEXT NOT NULL,
  n TEXT NOT NULL,
  delay INTEGER NOT NULL,
  PRIMARY KEY (steps, n)
) WITHOUT ROWID;
WITH measured (steps, n, delay) AS (
  SELECT 'standard', n, delay FROM hits WHERE delay IS NOT NULL
  UNION SELECT 'shortcut', n, shortcut_delay FROM hits WHERE delay IS NOT NULL)
INSERT INTO known_starts
SELECT steps, n, delay FROM (
  SELECT *, max(delay) OVER (PARTITION BY steps ORDER BY n
                             ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS to_beat
  FROM measured)
WHERE delay > coalesce(to_beat, -1);

-- A row here means that leases up to that one were accepted with fewer checks than today's.
CREATE TABLE pending_review (last_lease INTEGER NOT NULL);
INSERT INTO pending_review SELECT max(id) FROM leases HAVING count(*) > 0;

-- A CHECK cannot be changed, so the column is replaced.
ALTER TABLE collatz_campaigns RENAME COLUMN engine TO old_engine;
ALTER TABLE collatz_campaigns ADD COLUMN engine TEXT NOT NULL DEFAULT 'bounded';
UPDATE collatz_campaigns SET engine = old_engine;
ALTER TABLE collatz_campaigns DROP COLUMN old_engine;
ALTER TABLE collatz_campaigns ADD COLUMN find TEXT NOT NULL DEFAULT 'delay';

CREATE TABLE censuses (
  campaign INTEGER PRIMARY KEY REFERENCES campaigns,
  curve BLOB NOT NULL, -- hailstone.v1.Curve
  ceiling_height INTEGER NOT NULL,
  reach TEXT NOT NULL,
  walk_reach TEXT NOT NULL, -- The present walk serves the starts below this.
  settled_to TEXT NOT NULL, -- Below it the walk is done, and its records are among the hits.
  forks REAL NOT NULL -- That the present walk has taken.
);

-- Of all that a census has seen, the least start of each delay in its steps.
CREATE TABLE least_starts (
  campaign INTEGER NOT NULL,
  delay INTEGER NOT NULL,
  n TEXT NOT NULL,
  PRIMARY KEY (campaign, delay)
) WITHOUT ROWID;

-- The values that the walk has been started from.
CREATE TABLE walk_bases (
  campaign INTEGER NOT NULL,
  n TEXT NOT NULL,
  PRIMARY KEY (campaign, n)
) WITHOUT ROWID;

-- What is left of the walk. No id is used twice, so work on a piece that is gone is known as such.
CREATE TABLE walk_pieces (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  campaign INTEGER NOT NULL,
  holds TEXT NOT NULL, -- The frontier does not pass this until the piece is done.
  branches TEXT NOT NULL -- Lines of "value delay gap". With none: find the bases of all roots.
);
CREATE INDEX walk_pieces_in_order ON walk_pieces (campaign, holds);

DROP VIEW v_records;
CREATE VIEW v_records AS
SELECT s.campaign, ltrim(s.n, '0') AS n, h.delay, h.shortcut_delay, o.name AS finder,
       datetime(h.found_at, 'unixepoch') AS found
FROM stairs s
JOIN collatz_campaigns c ON c.campaign = s.campaign AND c.min_delay IS NULL
JOIN hits h ON h.campaign = s.campaign AND h.n = s.n
  AND h.lease = (SELECT lease FROM hits WHERE campaign = s.campaign AND n = s.n
                 ORDER BY found_at, lease LIMIT 1)
JOIN leases l ON l.id = h.lease
JOIN owners o ON o.id = l.owner
WHERE NOT EXISTS (SELECT 1 FROM known_starts k
                  WHERE k.steps = c.steps AND k.n < s.n AND k.delay >= s.delay)
ORDER BY s.campaign, s.n;
