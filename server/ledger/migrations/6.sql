-- A block of a census's backward walk. Its position is where it holds the frontier, and its tasks
-- cover no numbers.
ALTER TABLE blocks ADD COLUMN is_walk INTEGER NOT NULL DEFAULT 0;
CREATE INDEX blocks_of_walks ON blocks (campaign, position) WHERE is_walk AND NOT superseded;
CREATE TABLE walk_blocks (
  block INTEGER PRIMARY KEY REFERENCES blocks,
  task_forks REAL NOT NULL, -- As expected.
  plan BLOB NOT NULL -- hailstone.v1.WalkPlan
);
-- The forks that a block's tasks have left to a later one.
CREATE TABLE walk_offshoots (
  block INTEGER NOT NULL REFERENCES walk_blocks,
  n TEXT NOT NULL,
  PRIMARY KEY (block, n)
) WITHOUT ROWID;
ALTER TABLE walk_pieces ADD COLUMN expected_forks REAL NOT NULL DEFAULT 0;
-- That the coordinator's cores have taken, in all of the census's walks.
ALTER TABLE censuses ADD COLUMN own_forks REAL NOT NULL DEFAULT 0;
UPDATE censuses SET own_forks = forks;
ALTER TABLE workers ADD COLUMN fork_rate REAL NOT NULL DEFAULT 0;

-- A census that carries on the search of that campaign.
ALTER TABLE campaigns ADD COLUMN stage_of INTEGER REFERENCES campaigns;
CREATE INDEX stages ON campaigns (stage_of) WHERE stage_of IS NOT NULL;
