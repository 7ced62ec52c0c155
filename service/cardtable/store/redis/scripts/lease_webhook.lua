#!lua flags=allow-oom
-- Takes or renews the lease on a backend's webhook, and stores its cursor if one is given. Returns
-- the cursor, or nothing if another replica holds the lease. A full Redis goes on delivering.
local webhook, holder, lease_ms, cursor = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stored = redis.call('HMGET', webhook, 'holder', 'until', 'cursor')
if stored[1] ~= holder and (tonumber(stored[2]) or 0) > now then
  return false
end
if cursor == '' then
  cursor = stored[3] or ''
end
redis.call('HSET', webhook, 'holder', holder, 'until', now + lease_ms, 'cursor', cursor)
return cursor
