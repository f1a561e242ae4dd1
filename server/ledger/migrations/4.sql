-- An owner who enrolled itself is unapproved until the operator says otherwise.
ALTER TABLE owners ADD COLUMN enrolled_at INTEGER;
ALTER TABLE owners ADD COLUMN unapproved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE owners ADD COLUMN banned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE owners ADD COLUMN audit_credit REAL NOT NULL DEFAULT 0;
-- Names of one shape look alike. The program fills it in.
ALTER TABLE owners ADD COLUMN name_shape TEXT NOT NULL DEFAULT '';
CREATE INDEX owners_by_shape ON owners (name_shape);
CREATE INDEX approved_owners ON owners (id) WHERE NOT unapproved;
CREATE INDEX owners_by_enrolment ON owners (enrolled_at) WHERE enrolled_at IS NOT NULL;

ALTER TABLE tokens ADD COLUMN role TEXT NOT NULL DEFAULT 'worker';
ALTER TABLE tokens ADD COLUMN issued_at INTEGER;
UPDATE tokens SET role = 'operator' WHERE operator;
ALTER TABLE tokens DROP COLUMN operator;
CREATE INDEX tokens_by_owner ON tokens (owner);

CREATE TABLE settings (
  public_token TEXT NOT NULL, -- It may be published. Empty until it is first asked for.
  enrolment_open INTEGER NOT NULL,
  enrolments_per_day INTEGER NOT NULL,
  shown_join_string TEXT NOT NULL,
  new_address TEXT NOT NULL
);
INSERT INTO settings VALUES ('', 0, 1000, '', '');

-- Among campaigns of one priority, those with goes_first are served first.
ALTER TABLE campaigns RENAME COLUMN priority TO goes_first;
ALTER TABLE campaigns ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;

ALTER TABLE workers ADD COLUMN seat TEXT NOT NULL DEFAULT '';
ALTER TABLE workers ADD COLUMN presence TEXT NOT NULL DEFAULT 'gone'; -- Or 'here' or 'paused'.
-- A restarted worker replaces its earlier row. `line` is the first of those rows that had a lease.
ALTER TABLE workers ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0;
ALTER TABLE workers ADD COLUMN line INTEGER;
CREATE INDEX present_workers ON workers (seen_at) WHERE presence <> 'gone';
CREATE INDEX workers_by_name ON workers (owner, name) WHERE NOT replaced;

-- An unapproved owner has had its tasks, and may have chosen which of them to leave.
ALTER TABLE leases ADD COLUMN second_hand INTEGER NOT NULL DEFAULT 0;
-- Its share of an audit that was finished.
ALTER TABLE leases ADD COLUMN audit_credit REAL NOT NULL DEFAULT 0;
UPDATE leases SET audit_credit =
    (next_task - first_task) * (SELECT task_work FROM blocks WHERE id = leases.block)
  WHERE state = 'closed' AND audit IN (SELECT id FROM audits WHERE state IN ('agreed', 'disputed'));
UPDATE owners SET audit_credit = earned.work
  FROM (SELECT owner, total(audit_credit) AS work FROM leases GROUP BY owner) AS earned
  WHERE earned.owner = owners.id;

CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  ordinal INTEGER NOT NULL, -- Among those of its kind, of which only the latest are kept.
  at INTEGER NOT NULL,
  campaign INTEGER,
  owner INTEGER,
  message TEXT NOT NULL,
  UNIQUE (kind, ordinal)
);
CREATE INDEX record_events ON events (owner, id) WHERE kind = 'record';

-- Each fingerprint stands for a block that was imported, with all before it in its search.
CREATE TABLE imported_blocks (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
