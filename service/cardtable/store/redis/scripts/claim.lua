#!lua
-- Leases a shard's due games. Returns the time, the latest outages, when the next game is due, and
-- the leased games' keys. A full or read-only Redis refuses it, which counts as an outage.
local live, due, clock = KEYS[1], KEYS[2], KEYS[3]
local lease_ms, limit, outage_ms, max_outages = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
-- Since when the caller has been unable to take moves on this shard; nil if it has been able.
local lost_since = tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

redis.call('ZREMRANGEBYSCORE', live, '-inf', now)
if redis.call('EXISTS', due) == 0 then
  return { now, {}, 0, {} }
end

-- Polls are the shard's heartbeat, and a gap between them is an outage.
local stored = redis.call('HMGET', clock, 'polled_at', 'outages')
local polled_at, outages = tonumber(stored[1]) or 0, stored[2] and cjson.decode(stored[2]) or {}
if now - polled_at > outage_ms then
  lost_since = math.min(lost_since or now, polled_at)
end
if lost_since then
  -- Each is a start and an end. The new one takes in those that it touches.
  while #outages > 0 and outages[#outages][2] >= lost_since do
    lost_since = math.min(lost_since, table.remove(outages)[1])
  end
  table.insert(outages, { lost_since, now })
  if #outages > max_outages then
    table.remove(outages, 1)
  end
  redis.call('HSET', clock, 'polled_at', now, 'outages', cjson.encode(outages))
elseif now - polled_at > outage_ms / 8 then
  -- Many replicas poll; a few writes per second are enough of a heartbeat.
  redis.call('HSET', clock, 'polled_at', now)
end

local games = redis.call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
for _, game in ipairs(games) do
  redis.call('ZADD', due, now + lease_ms, game)
end
local next_due_at = tonumber(redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2])
return { now, outages, next_due_at, games }
