-- A peak may be of any size, so a score is decimal text, and the longer text is the greater.

DROP VIEW v_records;

ALTER TABLE stairs RENAME TO old_stairs;
-- The hits whose score, in the campaign's quantity, exceeds that of every smaller hit.
CREATE TABLE stairs (
  campaign INTEGER NOT NULL,
  n TEXT NOT NULL,
  score TEXT NOT NULL,
  PRIMARY KEY (campaign, n)
) WITHOUT ROWID;
INSERT INTO stairs SELECT * FROM old_stairs;
DROP TABLE old_stairs;

ALTER TABLE known_starts RENAME TO old_known_starts;
-- Of all the starts whose score the ledger knows, from any campaign or table, those that no
-- smaller one of them beats. They can refute a claim, and are never an answer.
CREATE TABLE known_starts (
  quantity TEXT NOT NULL,
  n TEXT NOT NULL,
  score TEXT NOT NULL,
  PRIMARY KEY (quantity, n)
) WITHOUT ROWID;
INSERT INTO known_starts
SELECT iif(steps = 'standard', 'delay', 'shortcut_delay'), n, delay FROM old_known_starts;
DROP TABLE old_known_starts;

-- What the campaign compares: delay, shortcut_delay, peak, glide or shortcut_glide.
ALTER TABLE collatz_campaigns ADD COLUMN quantity TEXT NOT NULL DEFAULT 'delay';
UPDATE collatz_campaigns SET quantity = 'shortcut_delay' WHERE steps = 'shortcut';

CREATE VIEW v_scored_records AS
SELECT s.campaign, ltrim(s.n, '0') AS n, c.quantity, s.score, h.delay, h.shortcut_delay,
       o.name AS finder, datetime(h.found_at, 'unixepoch') AS found
FROM stairs s
JOIN collatz_campaigns c ON c.campaign = s.campaign AND c.min_delay IS NULL
JOIN hits h ON h.campaign = s.campaign AND h.n = s.n
  AND h.lease = (SELECT lease FROM hits WHERE campaign = s.campaign AND n = s.n
                 ORDER BY found_at, lease LIMIT 1)
JOIN leases l ON l.id = h.lease
JOIN owners o ON o.id = l.owner
WHERE NOT EXISTS (SELECT 1 FROM known_starts k WHERE k.quantity = c.quantity AND k.n < s.n
                  AND (length(k.score), k.score) >= (length(s.score), s.score))
ORDER BY s.campaign, s.n;

CREATE VIEW v_records AS
SELECT campaign, n, delay, shortcut_delay, finder, found FROM v_scored_records
WHERE quantity IN ('delay', 'shortcut_delay')
ORDER BY campaign, length(n), n;
