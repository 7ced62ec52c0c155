#!lua flags=no-writes
-- Returns a game's snapshot and a range of its log, from one instant.
local game, log = KEYS[1], KEYS[2]
local snapshot = redis.call('HGET', game, 'snapshot')
return snapshot and { snapshot, redis.call('LRANGE', log, ARGV[1], ARGV[2]) }
