#!lua flags=allow-oom
-- Deletes a game and leaves an idempotency record. It must work in a full Redis, to make room.
local game, log, live, due, record = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
redis.call('UNLINK', game, log)
redis.call('ZREM', live, game)
redis.call('ZREM', due, game)
redis.call('SET', record, ARGV[1], 'PX', ARGV[2])
redis.pcall('SPUBLISH', game, '')
return 1
