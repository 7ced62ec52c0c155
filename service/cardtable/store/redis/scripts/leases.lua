#!lua flags=allow-oom
-- Sets when some leases end, and returns when others do. A full Redis runs it too, since the set is
-- small and players should not look offline.
local leases, now, last_change = KEYS[1], ARGV[1], 2 + ARGV[2]
-- Then come each change's end and name, and then the names to read.

if last_change > 2 then
  redis.call('ZADD', leases, unpack(ARGV, 3, last_change))
  redis.call('ZREMRANGEBYSCORE', leases, '-inf', now)
  local latest = redis.call('ZRANGE', leases, -1, -1, 'WITHSCORES')[2]
  if latest then
    redis.call('PEXPIREAT', leases, latest)
  end
end
return redis.call('ZMSCORE', leases, unpack(ARGV, last_change + 1))
