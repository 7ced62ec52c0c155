-- The data file's tables. This is stored data: once released, it changes only with a migration.
-- Times are milliseconds since 1970.

CREATE TABLE games (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  shard INTEGER NOT NULL,
  etag TEXT NOT NULL,
  expire_at INTEGER NOT NULL,
  -- Whether it is unfinished.
  live INTEGER NOT NULL,
  -- When a clock or a bot next needs the server, or 0.
  due_at INTEGER NOT NULL,
  -- The backend that it belongs to, or ''.
  backend TEXT NOT NULL,
  -- For a backend's game, how the notice of its expiry or deletion would open.
  last_notice_prefix BLOB NOT NULL,
  snapshot BLOB NOT NULL
);
CREATE INDEX games_by_expiry ON games (expire_at);
CREATE INDEX due_games ON games (shard, due_at) WHERE due_at > 0;

CREATE TABLE log (
  game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
  position INTEGER NOT NULL,
  entry BLOB NOT NULL,
  PRIMARY KEY (game, position)
) WITHOUT ROWID;

CREATE TABLE parts (
  game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
  name TEXT NOT NULL,
  value BLOB NOT NULL,
  PRIMARY KEY (game, name)
) WITHOUT ROWID;

CREATE TABLE idempotency (
  shard INTEGER NOT NULL,
  key TEXT NOT NULL,
  value BLOB NOT NULL,
  expire_at INTEGER NOT NULL,
  PRIMARY KEY (shard, key)
) WITHOUT ROWID;
CREATE INDEX idempotency_by_expiry ON idempotency (expire_at);

-- Each backend's unfinished games, so that checking a cap does not read them all.
CREATE TABLE live_counts (backend TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER count_created AFTER INSERT ON games BEGIN
  INSERT INTO live_counts VALUES (new.backend, new.live)
  ON CONFLICT (backend) DO UPDATE SET count = count + new.live;
END;
CREATE TRIGGER count_ended AFTER UPDATE OF live ON games WHEN new.live != old.live BEGIN
  UPDATE live_counts SET count = count + new.live - old.live WHERE backend = new.backend;
END;
CREATE TRIGGER count_deleted AFTER DELETE ON games WHEN old.live BEGIN
  UPDATE live_counts SET count = count - 1 WHERE backend = old.backend;
END;

-- One row: when due games were last polled, and the recent outages as JSON pairs of times.
CREATE TABLE heartbeat (polled_at INTEGER NOT NULL, outages TEXT NOT NULL);
INSERT INTO heartbeat VALUES (0, '[]');

CREATE TABLE index_entries (
  backend TEXT NOT NULL,
  shard INTEGER NOT NULL,
  entry TEXT NOT NULL,
  game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
  PRIMARY KEY (backend, shard, entry)
) WITHOUT ROWID;
CREATE INDEX index_entries_by_game ON index_entries (game);

-- Each backend has a log of notices in each shard. Its first row has no data: it is the header of
-- the last notice that was trimmed. store/backends.py describes the header.
CREATE TABLE notices (
  backend TEXT NOT NULL,
  shard INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  total_bytes INTEGER NOT NULL,
  microseconds INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  data BLOB,
  UNIQUE (backend, shard, sequence)
);
CREATE INDEX notices_by_age ON notices (shard, microseconds) WHERE data IS NOT NULL;

-- How far each backend's notices have been posted to its webhook.
CREATE TABLE webhook_cursors (backend TEXT PRIMARY KEY, cursor TEXT NOT NULL) WITHOUT ROWID;
