#!lua
-- A commit to a backend's game, with its index entries and its notices.
#include index_update
local function commit(KEYS, ARGV)
#include commit
end

-- Then come the notices, and the arguments of a plain commit.
local prefix, new_entries, last_notice = ARGV[5], ARGV[6], 7 + ARGV[7]
local plain_keys, plain_arguments = { unpack(KEYS, 7) }, { unpack(ARGV, last_notice + 1) }
local live, expire_at = plain_keys[3], plain_arguments[5]

redis.call('HLEN', prefixes)
if expire_at ~= '' then
  redis.call('ZCARD', listed)
  redis.call('ZCARD', live)
end
if new_entries ~= '' then
  check_index()
end
if last_notice > 7 then
  check_notices()
end

local outcome = commit(plain_keys, plain_arguments)
if outcome ~= 1 then
  return outcome
end
redis.call('HSET', prefixes, game_id, prefix)
if expire_at ~= '' then
  redis.call('ZADD', listed, expire_at, backend .. ':' .. game_id)
end
if new_entries ~= '' then
  reindex(new_entries)
end
if last_notice > 7 then
  notify(unpack(ARGV, 8, last_notice))
end
return 1
