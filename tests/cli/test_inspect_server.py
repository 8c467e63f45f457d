"""`inspect` against what a real server holds."""
import random
import time

from redis_server import Server
from support import Case, rows

chance = random.Random(1)


def text(shortest, longest):
    return chance.randbytes(longest).hex()[:chance.randint(shortest, longest)]


def pairs(count, first, second):
    return [word for _ in range(count) for word in (first(), second())]


# How many keys of each family, and the command that makes one.
FAMILIES = {
    "counter": (20_000, lambda: ["INCR"]),
    "token": (15_000, lambda: ["SET", text(5, 90)]),
    "page": (300, lambda: ["SET", text(20, 20) * chance.randint(100, 300)]),
    "session": (2000, lambda: ["HSET", *pairs(8, lambda: text(6, 10), lambda: text(5, 60))]),
    "profile": (150, lambda: ["HSET", *pairs(chance.randint(10, 90), lambda: text(8, 30), lambda: text(40, 150))]),
    "ids": (1500, lambda: ["SADD", *chance.sample(range(10**6), 40)]),
    "tags": (300, lambda: ["SADD", *(text(8, 40) for _ in range(chance.randint(5, 90)))]),
    "board": (40, lambda: ["ZADD", *pairs(chance.randint(200, 500), chance.random, lambda: text(8, 40))]),
    "queue": (40, lambda: ["RPUSH", *(text(50, 90) for _ in range(chance.randint(5, 500)))]),
    "events": (200, lambda: ["XADD", "*", "what", text(20, 40)])}


class RealServer(Case):
    def test_stale_bytes_are_what_deleting_the_keys_frees(self):
        no_statistics = "--latency-tracking", "no", "--slowlog-log-slower-than", -1
        with Server("--enable-debug-command", "yes", *no_statistics) as server:
            server("DEBUG", "SET-ACTIVE-EXPIRE", 0)
            stale = {}
            for family, (count, make) in FAMILIES.items():
                names = [f"{family}:{number}" for number in range(count)]
                server.all((command, name, *words) for name in names for command, *words in [make()])
                stale[family] = names[::2]
            # A table that has just grown keeps its old array until it is used, and no file shows that.
            server.all(("SMISMEMBER", name, *range(100)) for name in stale["tags"])
            server.all(("PEXPIRE", name, 400) for names in stale.values() for name in names)
            time.sleep(0.402)
            at, dump = time.time(), self.write(server.snapshot(), "dump.rdb")
            found = {row["family"]: row for row in rows(self.call("inspect", dump, "--csv", "--at", at).stdout)}
            self.assertEqual(found.keys(), {f"{family}:*" for family in FAMILIES})

            def held():
                stats = server("MEMORY", "STATS")
                named = dict(zip(stats[::2], stats[1::2]))
                return named[b"total.allocated"] - named[b"clients.normal"]

            # The keys that stay keep the tables from shrinking.
            server.all(("SET", f"filler:{number}", 0, "EX", 999) for number in range(5000))
            for family, names in stale.items():
                with self.subTest(family):
                    row, before = found[f"{family}:*"], held()
                    server.all(("DEL", name) for name in names)
                    self.assertEqual((int(row["keys"]), int(row["stale_keys"])), (FAMILIES[family][0], len(names)))
                    self.near(row["stale_bytes"], before - held(), 0.05)
