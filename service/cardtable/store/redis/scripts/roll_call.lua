#!lua
-- Announces a roll call, and returns how many replicas have yet to answer it. A replica counts
-- while it is subscribed, so one that has stopped or was killed is not waited for.
local answers, channel, called_at = KEYS[1], KEYS[2], ARGV[1]
local listeners = redis.pcall('SPUBLISH', channel, called_at)
if type(listeners) ~= 'number' then
  -- The ACL forbids the channel, which the start has warned of.
  return 0
end
return math.max(listeners - redis.call('ZCOUNT', answers, called_at, '+inf'), 0)
