"""Snapshots for the benchmark, written by redis-server."""
from redis_server import Server

# Sessions, pages, baskets and counters, nine in ten with a TTL of up to a day.
FILL = """for n = ARGV[1], ARGV[2] do
  local hash, kind = redis.sha1hex(n), n % 4
  local name = ({'session:' .. hash, 'page:/goods/' .. n, 'user:' .. n .. ':basket', 'rl:' .. n})[kind + 1]
  if kind == 0 then redis.call('HSET', name, 'user', n, 'token', hash, 'agent', hash:rep(2):sub(1, 60))
  elseif kind == 1 then redis.call('SET', name, hash:rep(2 + n % 9))
  elseif kind == 2 then redis.call('ZADD', name, 1, hash:sub(1, 12), 2, hash:sub(13, 24))
  else redis.call('INCR', name) end
  if n % 10 > 0 then redis.call('EXPIRE', name, 1000 + n * 7919 % 86400) end
end"""


def write_snapshot(folder, keys):
    with Server() as server:
        for first in range(0, keys, 50_000):
            server("EVAL", FILL, 0, first, min(first + 50_000, keys) - 1)
        server("SAVE")
        return (server.folder / "dump.rdb").replace(folder / "dump.rdb")
