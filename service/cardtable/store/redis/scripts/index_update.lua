-- Included by the scripts that change a backend's game, which get these keys and arguments first.
#include notice_log
local prefixes, listed, index, entries, notices, oldest = unpack(KEYS, 1, 6)
local backend, game_id, max_bytes, channel = unpack(ARGV, 1, 4)

-- Each of these fails on a key of the wrong type, while nothing has been written.
local function check_index()
  redis.call('ZCARD', index)
  redis.call('HLEN', entries)
end

local function check_notices()
  redis.call('LLEN', notices)
  redis.call('ZCARD', oldest)
end

-- `new_entries` has spaces between, and is empty to take the game out.
local function reindex(new_entries)
  for entry in (redis.call('HGET', entries, game_id) or ''):gmatch('%S+') do
    redis.call('ZREM', index, entry)
  end
  for entry in new_entries:gmatch('%S+') do
    redis.call('ZADD', index, 0, entry)
  end
  if new_entries == '' then
    redis.call('HDEL', entries, game_id)
  else
    redis.call('HSET', entries, game_id, new_entries)
  end
end

local function notify(...)
  for _, notice in ipairs({ ... }) do
    append(notices, notice)
  end
  trim(notices, oldest, backend, tonumber(max_bytes), 0)
  -- Long polls also recheck, so an ACL that forbids the channel must not fail the script.
  redis.pcall('SPUBLISH', channel, '')
end

-- Checks all that `unlist` and `notify` write. Returns how the game's last notice opens, or false
-- if the game is not listed.
local function check_listed()
  check_index()
  check_notices()
  redis.call('ZCARD', listed)
  return redis.call('HGET', prefixes, game_id)
end

local function unlist()
  reindex('')
  redis.call('HDEL', prefixes, game_id)
  return redis.call('ZREM', listed, backend .. ':' .. game_id)
end
