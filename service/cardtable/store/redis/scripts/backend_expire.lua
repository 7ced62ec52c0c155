#!lua flags=allow-oom
-- Takes an expired game out of its backend's index, which makes room in a full Redis. An unfinished
-- one gets a notice. Returns 0 if the game lives on, or another replica was first.
#include index_update
local game, live, suffix = KEYS[7], KEYS[8], ARGV[5]
if redis.call('EXISTS', game) == 1 then
  return 0
end
local prefix = check_listed()
if redis.call('ZREM', live, game) == 1 and prefix then
  notify(prefix .. suffix)
end
return unlist()
