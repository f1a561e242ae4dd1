PRAGMA application_id = 1214343532;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE clock (service_ms INTEGER NOT NULL, wall_ms INTEGER NOT NULL);
INSERT INTO clock VALUES(198,1798316877210);
CREATE TABLE owners (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  trusted INTEGER NOT NULL,
  revoked INTEGER NOT NULL DEFAULT 0,
  quarantined INTEGER NOT NULL DEFAULT 0,
  faults INTEGER NOT NULL DEFAULT 0,
  credit REAL NOT NULL DEFAULT 0,
  verified_credit REAL NOT NULL DEFAULT 0
);
INSERT INTO owners VALUES(1,'local',1,0,0,0,100.0,100.0);
CREATE TABLE tokens (
  sha256 BLOB PRIMARY KEY,
  owner INTEGER NOT NULL REFERENCES owners,
  operator INTEGER NOT NULL,
  revoked INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO tokens VALUES(X'a7a9ac62d11b94cce2ee45211b854acf8f12c996b3aba018b69ff3d62fd7097c',1,1,0);
CREATE TABLE standings (
  id INTEGER PRIMARY KEY,
  owner INTEGER NOT NULL REFERENCES owners,
  model TEXT NOT NULL,
  driver TEXT NOT NULL,
  vendor TEXT NOT NULL,
  confirmed_leases INTEGER NOT NULL DEFAULT 0,
  strikes INTEGER NOT NULL DEFAULT 0,
  shortfall REAL NOT NULL DEFAULT 0,
  quarantine_reason TEXT,
  UNIQUE (owner, model, driver)
);
INSERT INTO standings VALUES(1,1,'pthread-skylake-avx512-AMD EPYC','3.1+debian','AuthenticAMD',0,0,0.0,NULL);
CREATE TABLE pending_voids (
  standing INTEGER PRIMARY KEY REFERENCES standings,
  after_lease INTEGER NOT NULL,
  last_lease INTEGER NOT NULL,
  reason TEXT NOT NULL
);
CREATE TABLE workers (
  id INTEGER PRIMARY KEY,
  owner INTEGER NOT NULL REFERENCES owners,
  public_id TEXT NOT NULL,
  standing INTEGER NOT NULL REFERENCES standings,
  name TEXT NOT NULL,
  program_version TEXT NOT NULL,
  kinds TEXT NOT NULL, -- ",collatz,remap,"
  memory_bytes INTEGER NOT NULL,
  fp64 INTEGER NOT NULL,
  seen_at INTEGER NOT NULL,
  seen_ms INTEGER, -- NULL once it has left.
  focused INTEGER NOT NULL DEFAULT 0, -- It asks for one campaign only.
  employed INTEGER NOT NULL DEFAULT 0, -- It has had a lease.
  campaign INTEGER, -- Where the next two were measured.
  rate REAL NOT NULL DEFAULT 0,
  proven_work REAL NOT NULL DEFAULT 0,
  UNIQUE (owner, public_id)
);
INSERT INTO workers VALUES(1,1,'99e3ebdefb4a40db99f6740840c50f7d',1,'vm','1.0.0',',collatz,',23126052864,1,1798316877,NULL,1,1,1,491031.31306683423461,100.0);
CREATE TABLE campaigns (
  id INTEGER PRIMARY KEY,
  family INTEGER NOT NULL, -- The field number of its job in hailstone.v1.Job.
  kind TEXT NOT NULL,
  priority INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'cancelled', 'done')),
  audit_percent REAL NOT NULL,
  created_at INTEGER NOT NULL,
  progress_at INTEGER,
  work_total REAL NOT NULL, -- 0 if open-ended.
  work_done REAL NOT NULL DEFAULT 0,
  work_twice REAL NOT NULL DEFAULT 0,
  open_audits INTEGER NOT NULL DEFAULT 0
);
INSERT INTO campaigns VALUES(1,1,'collatz',0,'done',5.0,1798316877,1798316877,100.0,100.0,0.0,0);
CREATE TABLE jobs (
  campaign INTEGER PRIMARY KEY REFERENCES campaigns,
  job BLOB NOT NULL -- hailstone.v1.Job
);
INSERT INTO jobs VALUES(1,X'0a160a033130301203323030320a0a030a01311203313030');
CREATE TABLE declines (
  worker INTEGER NOT NULL REFERENCES workers,
  campaign INTEGER NOT NULL REFERENCES campaigns,
  PRIMARY KEY (worker, campaign)
) WITHOUT ROWID;
CREATE TABLE throughput (minute INTEGER PRIMARY KEY, work REAL NOT NULL);
INSERT INTO throughput VALUES(29971947,100.0);
CREATE TABLE blocks (
  id INTEGER PRIMARY KEY,
  campaign INTEGER NOT NULL REFERENCES campaigns,
  position TEXT NOT NULL, -- Lower goes first.
  key TEXT NOT NULL,
  for_worker INTEGER NOT NULL, -- 0 if any may do it.
  first_task INTEGER NOT NULL,
  end_task INTEGER NOT NULL,
  task_work REAL NOT NULL,
  tasks_unreported INTEGER NOT NULL,
  tasks_unverified INTEGER NOT NULL,
  superseded INTEGER NOT NULL DEFAULT 0
);
INSERT INTO blocks VALUES(1,1,'00000000000000000000000000100','c61316f01adb9a2f',0,0,4,25.0,0,0,0);
CREATE TABLE leases (
  id INTEGER PRIMARY KEY,
  public_id TEXT NOT NULL,
  origin INTEGER, -- NULL in the first row.
  campaign INTEGER NOT NULL,
  block INTEGER NOT NULL REFERENCES blocks,
  worker INTEGER NOT NULL,
  owner INTEGER NOT NULL,
  standing INTEGER NOT NULL,
  audit INTEGER,
  first_task INTEGER NOT NULL,
  next_task INTEGER NOT NULL, -- Reported up to here.
  end_task INTEGER NOT NULL,
  terms INTEGER NOT NULL, -- For Collatz, the witnesses' step.
  sequence INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('active', 'closed', 'void')),
  note TEXT NOT NULL DEFAULT '',
  issued_at INTEGER NOT NULL,
  deadline_ms INTEGER NOT NULL, -- Once closed: until when its remainder prefers another owner.
  due_ms INTEGER,
  count INTEGER NOT NULL DEFAULT 0,
  checksum INTEGER NOT NULL DEFAULT 0,
  build_seconds REAL NOT NULL DEFAULT 0,
  sieve_seconds REAL NOT NULL DEFAULT 0,
  lookup_seconds REAL NOT NULL DEFAULT 0,
  test_seconds REAL NOT NULL DEFAULT 0,
  host_seconds REAL NOT NULL DEFAULT 0,
  working_seconds REAL NOT NULL DEFAULT 0
);
INSERT INTO leases VALUES(1,'7b653e32b939d63140babb6bb8c4d3fd',NULL,1,1,1,1,1,NULL,0,4,4,0,1,'closed','',1798316877,120195,180191,41,312758,4.9100000000000004235e-07,1.6475000000000000657e-05,2.9340000000000001996e-06,5.0080000000000001632e-06,1.1467000000000000494e-05,0.00020365300000000001001);
CREATE TABLE spans (
  block INTEGER NOT NULL REFERENCES blocks,
  first_task INTEGER NOT NULL,
  end_task INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('open', 'leased', 'reported', 'verified', 'confirmed')),
  lease INTEGER,
  PRIMARY KEY (block, first_task)
) WITHOUT ROWID;
INSERT INTO spans VALUES(1,0,4,'verified',1);
CREATE TABLE audits (
  id INTEGER PRIMARY KEY,
  target INTEGER NOT NULL REFERENCES leases,
  state TEXT NOT NULL CHECK (state IN ('open', 'agreed', 'disputed', 'cancelled'))
);
CREATE TABLE audit_queue (
  id INTEGER PRIMARY KEY,
  audit INTEGER NOT NULL REFERENCES audits,
  campaign INTEGER NOT NULL,
  block INTEGER NOT NULL,
  position TEXT NOT NULL,
  first_task INTEGER NOT NULL,
  end_task INTEGER NOT NULL,
  owner INTEGER NOT NULL,
  vendor TEXT NOT NULL,
  queued_ms INTEGER NOT NULL,
  last_lease INTEGER
);
CREATE TABLE collatz_campaigns (
  campaign INTEGER PRIMARY KEY REFERENCES campaigns,
  steps TEXT NOT NULL CHECK (steps IN ('standard', 'shortcut')),
  engine TEXT NOT NULL CHECK (engine IN ('bounded', 'exhaustive')),
  min_delay INTEGER, -- NULL in a record search.
  lo TEXT NOT NULL,
  hi TEXT NOT NULL,
  planned_to TEXT NOT NULL,
  basis TEXT NOT NULL CHECK (basis IN ('none', 'ledger', 'published')),
  basis_frontier TEXT NOT NULL,
  basis_campaign INTEGER REFERENCES campaigns,
  basis_staircase BLOB NOT NULL, -- hailstone.v1.Staircase, if published.
  selection BLOB NOT NULL -- hailstone.v1.TaskSelection, if chosen tasks.
);
INSERT INTO collatz_campaigns VALUES(1,'standard','bounded',NULL,'00000000000000000000000000100','00000000000000000000000000200','00000000000000000000000000200','published','00000000000000000000000000100',NULL,X'0a030a01311203313030',X'');
CREATE TABLE collatz_blocks (
  block INTEGER PRIMARY KEY REFERENCES blocks,
  revision INTEGER NOT NULL,
  task_id_kernel2 TEXT NOT NULL,
  hi TEXT NOT NULL, -- The low end is the block's position.
  k INTEGER NOT NULL,
  task_size INTEGER NOT NULL,
  task_size_kernel2 INTEGER NOT NULL,
  plan BLOB NOT NULL -- hailstone.v1.CollatzPlan
);
INSERT INTO collatz_blocks VALUES(1,1,'0','00000000000000000000000000200',4,2,7,X'080112060804100218071a013022033130302a033230303001400148015001584060106a031201317080804078e9078001e8079001a08d06');
CREATE TABLE hits (
  campaign INTEGER NOT NULL,
  n TEXT NOT NULL,
  lease INTEGER NOT NULL,
  delay INTEGER,
  shortcut_delay INTEGER,
  found_at INTEGER NOT NULL,
  PRIMARY KEY (campaign, n, lease)
) WITHOUT ROWID;
INSERT INTO hits VALUES(1,'00000000000000000000000000100',1,25,18,1798316877);
INSERT INTO hits VALUES(1,'00000000000000000000000000105',1,38,26,1798316877);
INSERT INTO hits VALUES(1,'00000000000000000000000000108',1,113,72,1798316877);
INSERT INTO hits VALUES(1,'00000000000000000000000000129',1,121,77,1798316877);
INSERT INTO hits VALUES(1,'00000000000000000000000000171',1,124,79,1798316877);
CREATE TABLE stairs (
  campaign INTEGER NOT NULL,
  n TEXT NOT NULL,
  delay INTEGER NOT NULL,
  PRIMARY KEY (campaign, n)
) WITHOUT ROWID;
INSERT INTO stairs VALUES(1,'00000000000000000000000000100',25);
INSERT INTO stairs VALUES(1,'00000000000000000000000000105',38);
INSERT INTO stairs VALUES(1,'00000000000000000000000000108',113);
INSERT INTO stairs VALUES(1,'00000000000000000000000000129',121);
INSERT INTO stairs VALUES(1,'00000000000000000000000000171',124);
CREATE TABLE witnesses (
  lease INTEGER NOT NULL,
  n TEXT NOT NULL,
  PRIMARY KEY (lease, n)
) WITHOUT ROWID;
CREATE TABLE benchmark_runs (
  block INTEGER PRIMARY KEY REFERENCES blocks,
  asked BLOB NOT NULL, -- hailstone.v1.Benchmark
  lease INTEGER REFERENCES leases,
  verdict TEXT NOT NULL,
  question TEXT, -- Runs with the same question must give the same answer.
  description TEXT,
  rate REAL,
  seconds REAL,
  result BLOB -- hailstone.v1.BenchmarkResult
);
CREATE INDEX workers_by_contact ON workers (seen_ms);
CREATE INDEX workers_by_owner ON workers (owner, seen_ms);
CREATE INDEX unemployed_workers ON workers (seen_at) WHERE NOT employed;
CREATE INDEX blocks_in_order ON blocks (campaign, for_worker, position);
CREATE INDEX unsearched_blocks ON blocks (campaign, for_worker, position)
  WHERE tasks_unreported > 0 AND NOT superseded;
CREATE INDEX unverified_blocks ON blocks (campaign, for_worker, position)
  WHERE tasks_unverified > 0 AND NOT superseded;
CREATE INDEX leases_by_public_id ON leases (public_id);
CREATE INDEX leases_by_campaign ON leases (campaign);
CREATE INDEX leases_by_standing ON leases (standing);
CREATE INDEX leases_by_audit ON leases (audit) WHERE audit IS NOT NULL;
CREATE INDEX active_by_worker ON leases (worker) WHERE state = 'active';
CREATE INDEX active_by_block ON leases (campaign, block, first_task) WHERE state = 'active';
CREATE INDEX active_by_deadline ON leases (deadline_ms) WHERE state = 'active';
CREATE INDEX active_by_due ON leases (due_ms) WHERE state = 'active';
CREATE INDEX open_spans ON spans (block, first_task) WHERE state = 'open';
CREATE INDEX audits_by_target ON audits (target);
CREATE INDEX audit_queue_by_audit ON audit_queue (audit);
CREATE INDEX audit_queue_by_owner ON audit_queue (campaign, owner, position, first_task);
CREATE INDEX audit_queue_in_order ON audit_queue (campaign, position, first_task);
CREATE INDEX hits_by_lease ON hits (lease);
CREATE INDEX unresolved_hits ON hits (campaign, n) WHERE delay IS NULL;
CREATE INDEX benchmark_runs_by_question ON benchmark_runs (question);
CREATE VIEW v_attempts AS
SELECT l.id AS lease, l.campaign, c.kind, l.block, l.first_task, l.next_task AS end_task, l.state,
       l.audit, o.name AS owner, w.name AS worker, s.model AS device, s.vendor, s.driver,
       w.program_version, datetime(l.issued_at, 'unixepoch') AS issued, l.build_seconds,
       l.sieve_seconds, l.lookup_seconds, l.test_seconds, l.host_seconds, l.working_seconds, l.note
FROM leases l
JOIN campaigns c ON c.id = l.campaign
JOIN owners o ON o.id = l.owner
JOIN workers w ON w.id = l.worker
JOIN standings s ON s.id = l.standing;
CREATE VIEW v_blocks AS
SELECT b.id AS block, b.campaign, cb.task_id_kernel2, cb.revision, ltrim(b.position, '0') AS lo,
       ltrim(cb.hi, '0') AS hi, cb.k, cb.task_size, cb.task_size_kernel2,
       b.end_task - b.first_task AS tasks, b.tasks_unreported, b.tasks_unverified
FROM blocks b
JOIN collatz_blocks cb ON cb.block = b.id
WHERE NOT b.superseded
ORDER BY b.campaign, b.position;
CREATE VIEW v_coverage AS
SELECT b.campaign, s.block, cb.task_id_kernel2, s.first_task, s.end_task, s.state, s.lease
FROM spans s
JOIN blocks b ON b.id = s.block
JOIN collatz_blocks cb ON cb.block = b.id
WHERE NOT b.superseded;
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
ORDER BY s.campaign, s.n;
CREATE VIEW v_benchmarks AS
SELECT a.campaign, a.kind, r.description, a.owner, a.worker, a.device, a.driver, r.verdict, r.rate,
       r.seconds
FROM benchmark_runs r
JOIN v_attempts a ON a.lease = r.lease;
COMMIT;
