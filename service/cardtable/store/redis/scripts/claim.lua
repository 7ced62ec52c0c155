#!lua
-- Leases a shard's due games. Returns the time, when the last outage ended, when the next game is
-- due, and the leased games' keys. A full or read-only Redis refuses it, which counts as an outage.
local live, due, clock = KEYS[1], KEYS[2], KEYS[3]
local lease_ms, limit, outage_ms = ARGV[1], ARGV[2], tonumber(ARGV[3])
-- Whether the caller has had to refuse a call on this shard since its last poll.
local was_interrupted = ARGV[4] == '1'
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

redis.call('ZREMRANGEBYSCORE', live, '-inf', now)
if redis.call('EXISTS', due) == 0 then
  return { now, 0, 0, {} }
end

-- Polls are the shard's heartbeat, and a gap between them is an outage.
local stored = redis.call('HMGET', clock, 'polled_at', 'resumed_at')
local silence, resumed_at = now - (tonumber(stored[1]) or 0), tonumber(stored[2]) or 0
if was_interrupted or silence > outage_ms then
  resumed_at = now
end
-- Many replicas poll; a few writes per second are enough of a heartbeat.
if was_interrupted or silence > outage_ms / 8 then
  redis.call('HSET', clock, 'polled_at', now, 'resumed_at', resumed_at)
end

local games = redis.call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
for _, game in ipairs(games) do
  redis.call('ZADD', due, now + lease_ms, game)
end
local next_due_at = tonumber(redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2])
return { now, resumed_at, next_due_at, games }
