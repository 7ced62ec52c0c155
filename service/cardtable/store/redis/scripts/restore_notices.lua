#!lua
-- Adds notices from another store to a backend's log, with the headers that they had.
local log, oldest, backend = KEYS[1], KEYS[2], ARGV[1]
-- A repeat, after a lost reply, finds its last notice there already.
if redis.call('LINDEX', log, -1) ~= ARGV[#ARGV] then
  redis.call('RPUSH', log, unpack(ARGV, 2))
end
-- The next sweep looks at the log, and puts in the time of its oldest notice.
return redis.call('ZADD', oldest, 0, backend)
