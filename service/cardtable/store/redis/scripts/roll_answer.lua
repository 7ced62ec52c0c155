#!lua
-- Notes the latest roll call that a replica has answered, and forgets answers that are long past.
local answers, replica, called_at, kept_ms = KEYS[1], ARGV[1], ARGV[2], 600000
redis.call('ZADD', answers, 'GT', called_at, replica)
redis.call('ZREMRANGEBYSCORE', answers, '-inf', called_at - kept_ms)
return redis.call('PEXPIREAT', answers, called_at + kept_ms)
