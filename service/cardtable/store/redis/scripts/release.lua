#!lua
-- Ends a lease, unless a commit or a later lease has replaced it.
local due, game, leased_until, due_at = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
if tonumber(redis.call('ZSCORE', due, game)) ~= tonumber(leased_until) then
  return 0
elseif due_at == '0' then
  return redis.call('ZREM', due, game)
end
return redis.call('ZADD', due, due_at, game)
