#!lua flags=allow-oom
-- Deletes a backend's game, with its index entries, and adds a notice.
#include index_update
local function delete(KEYS, ARGV)
#include delete
end

local prefix, suffix = check_listed(), ARGV[5]
local plain_keys = { unpack(KEYS, 7) }
redis.call('ZCARD', plain_keys[3])
delete(plain_keys, { unpack(ARGV, 6) })
unlist()
if prefix then
  notify(prefix .. suffix)
end
return 1
