#!lua
-- Compares and sets one game. Returns 1 if the commit is applied, 2 if it was already, 0 if it lost.
-- Redis does not roll back, so every check comes before the first write. The line above makes a
-- full Redis refuse the script whole.
local game, log, live, due, clock, record = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6]
local expected, etag, snapshot, log_length = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local expire_at, is_live, due_at, skips_echo = ARGV[5], ARGV[6], ARGV[7], ARGV[8] == '1'
-- Then come the number of log entries, the entries, each part's name and value, and, if there is
-- an idempotency record, its value and lifetime.
local last_entry, last_part = 9 + ARGV[9], record and #ARGV - 2 or #ARGV

if (redis.call('HGET', game, 'etag') or '') ~= expected then
  if redis.call('LINDEX', log, log_length) ~= ARGV[10] then
    return 0
  end
  -- This very commit is there, and its reply was lost. A write that changes nothing gives WAIT
  -- something to wait for on this connection.
  redis.call('LSET', log, log_length, ARGV[10])
  return 2
end
if redis.call('LLEN', log) ~= tonumber(log_length) then
  return redis.error_reply('DAMAGED the log does not match the snapshot')
end
if record and not redis.call('SET', record, ARGV[#ARGV - 1], 'NX', 'PX', ARGV[#ARGV]) then
  return 0
end

redis.call('HSET', game, 'etag', etag, 'snapshot', snapshot)
redis.call('RPUSH', log, unpack(ARGV, 10, last_entry))
for name = last_entry + 1, last_part, 2 do
  redis.call('HSET', game, ARGV[name], ARGV[name + 1])
end

if expire_at ~= '' then
  redis.call('PEXPIREAT', game, expire_at)
  redis.call('PEXPIREAT', log, expire_at)
  if is_live == '1' then
    redis.call('ZADD', live, expire_at, game)
  else
    redis.call('ZREM', live, game)
  end
end

if due_at == '0' then
  redis.call('ZREM', due, game)
elseif due_at ~= '' then
  if redis.call('EXISTS', due) == 0 then
    -- Idle shards keep no heartbeat, so an outage is counted from now.
    local time = redis.call('TIME')
    local now = time[1] * 1000 + math.floor(time[2] / 1000)
    redis.call('HSET', clock, 'polled_at', now)
  end
  redis.call('ZADD', due, due_at, game)
end

-- Watchers also recheck, so an ACL that forbids the channel must not fail the commit.
-- With `skips_echo` the committer is a subscriber itself, and may well be the only one.
if not (skips_echo and redis.pcall('PUBSUB', 'SHARDNUMSUB', game)[2] == 1) then
  redis.pcall('SPUBLISH', game, etag)
end
return 1
