"""Makes scenarios/shop.rdb.zst, by playing a small shop against redis-server for three minutes:

    python3 tests/cli/make_shop_snapshot.py | zstd -19 > scenarios/shop.rdb.zst
"""
import random
import sys
import time

from redis_server import Server

SESSION_MS, SESSIONS_A_SECOND = 1_800_000, 12
PAGES_A_SECOND, LIMITS_A_SECOND = 100, 150
PAGE = ("<li>one of the shop's many goods</li>" * 120)[:4000]
chance = random.Random(1)


def session(left_ms):
    name = f"session:{chance.getrandbits(40):010x}"
    return [("HSET", name, "user", "a-customer", "locale", "en-GB", "agent", "browser/1.0 " * 5, "basket", "empty"),
            ("PEXPIRE", name, left_ms)]


def visitor():
    name = f"rl:10.{chance.randrange(4)}.{chance.randrange(256)}.{chance.randrange(256)}:min"
    return [("INCR", name), ("EXPIRE", name, 10)]


with Server() as server:
    sale_ends = (int(time.time()) // 3600 + 2) * 3600
    server.all(("SET", f"sku:{number}", "a description " * 20) for number in range(3000))
    server.all(("SET", f"coupon_{number}", "ten per cent off", "EXAT", sale_ends) for number in range(2000))
    # The sessions start as they would be after half an hour.
    server.all(command for left in range(1, SESSION_MS, 1000 // SESSIONS_A_SECOND) for command in session(left))
    start = time.monotonic()
    for tick in range(18_000):
        def due(rate):
            return range(tick * rate // 100, (tick + 1) * rate // 100)
        server.all([*(command for _ in due(SESSIONS_A_SECOND) for command in session(SESSION_MS)),
                    *(("SET", f"page:/goods/{number}", PAGE, "EX", 20) for number in due(PAGES_A_SECOND)),
                    *(command for _ in due(LIMITS_A_SECOND) for command in visitor())])
        time.sleep(max(0, start + tick / 100 - time.monotonic()))
    sys.stdout.buffer.write(server.snapshot())
