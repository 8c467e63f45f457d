"""Holds each layout against the memory that keys took on real servers.

    test_key_memory.py --record BINARY...   prints those servers' rows of tests/data/key-memory.csv
    test_key_memory.py --report             prints the table in docs/accuracy.md
"""
import csv
import json
import statistics
import subprocess
import sys
import time

from redis_server import Server
from support import BINARY, DATA, Case, rows

FIELD_SIZE = 8
SHAPE = ["type", "key_size", "value_size", "elements", "ttl", "keys"]
ADD = {"hash": "HSET", "list": "RPUSH", "set": "SADD", "zset": "ZADD"}
LOOK_UP = {"hash": "HEXISTS", "set": "SISMEMBER", "zset": "ZSCORE"}
DEBIAN = "redis-7.0.15"


def shapes():
    for ttl in 0, 3600:
        for key_size, value_size in ((16, 8), (16, 16), (16, 24), (24, 12), (24, 16), (24, 32), (24, 64), (24, 100),
                                     (40, 40), (40, 300), (64, 1000), (140, 16)):
            yield "string", key_size, value_size, 1, ttl, 20000
        for key_size in 16, 24, 36:
            yield "counter", key_size, 1, 1, ttl, 20000
    for kind in ADD:
        for value_size, elements, keys in (16, 5, 5000), (16, 100, 1000), (100, 20, 1000), (16, 1000, 100):
            yield kind, 24, value_size, elements, 3600, keys


def writes(name, kind, value_size, elements, ttl):
    if kind not in ADD:
        return [("SET", name, 1 if kind == "counter" else "v" * value_size, *(["EX", ttl] if ttl else []))]
    words = []
    for i in range(elements):
        member = f"m{i}".ljust(value_size, "v")
        words += {"hash": [f"f{i}".ljust(FIELD_SIZE, "f"), member], "zset": [1_700_000_000 + i, member]}.get(
            kind, [member])
    # A collection's own table finishes a rehash only as it is used.
    look_ups = [(LOOK_UP[kind], name, "absent")] * min(elements, 100) if kind in LOOK_UP else []
    return [(ADD[kind], name, *words), *look_ups, ("EXPIRE", name, ttl)]


def bytes_per_key(binary, kind, key_size, value_size, elements, ttl, keys):
    """What FLUSHALL frees, once the tables have finished resizing."""
    with Server("--hz", 500, binary=binary) as server:
        server("FLUSHALL", "SYNC")
        for first in range(0, keys, 100):
            server.all(command for i in range(first, first + 100)
                       for command in writes(f"k{i}".ljust(key_size, "k"), kind, value_size, elements, ttl))
        time.sleep(0.7)
        full = [int(server.info("used_memory")) for _ in range(2)][-1]
        server("FLUSHALL", "SYNC")
        return (full - int(server.info("used_memory"))) / keys


def record(binary):
    product = "valkey" if "valkey" in binary else "redis"
    with Server(binary=binary) as server:
        release = f"{product}-{server.info(product + '_version')}"
    for shape in shapes():
        print(release, *shape, f"{bytes_per_key(binary, *shape):.1f}", sep=",", flush=True)


def errors():
    """For each release, the model's relative error on each shape."""
    by_shape, found = {}, {}
    with open(DATA / "key-memory.csv", newline="") as sheet:
        for row in csv.DictReader(sheet):
            by_shape.setdefault(tuple(row[name] for name in SHAPE), {})[row["release"]] = float(row["bytes_per_key"])
    for shape, measured in by_shape.items():
        kind, (key_size, value_size, elements, ttl, keys) = shape[0], map(int, shape[1:])
        group = {"type": kind, "preload": keys, "key_size": key_size, "ttl": ttl or None,
                 **({"value_size": value_size} if kind != "counter" else {}),
                 **({"elements": elements} if kind in ADD else {}),
                 **({"field_size": FIELD_SIZE} if kind == "hash" else {})}
        scenario = {"duration": 6, "warmup": 5, "workload": {"a": group},
                    "policies": [{"policy": release, "label": release,
                                  "allocator": "jemalloc-16" if release == DEBIAN else "jemalloc"}
                                 for release in measured]}
        done = subprocess.run([BINARY, "run", "/dev/stdin", "--csv"], input=json.dumps(scenario), text=True,
                              capture_output=True, check=True)
        for row in rows(done.stdout):
            error = float(row["used_bytes_mean"]) / keys / measured[row["policy"]] - 1
            found.setdefault(row["policy"], {})[shape] = error
    return found


def report():
    print("| Server | Strings and counters: median error | Worst | Collections: median error | Worst |")
    print("| --- | --- | --- | --- | --- |")
    for release, by_shape in errors().items():
        parts = [[abs(error) for shape, error in by_shape.items() if (shape[0] in ADD) == wanted]
                 for wanted in (False, True)]
        print("|", release, *(f"| {statistics.median(part):.1%} | {max(part):.1%}" for part in parts), "|")


class KeyMemory(Case):
    def test_each_release_is_within_three_percent(self):
        found = errors()
        self.assertTrue(found)
        for release, by_shape in found.items():
            self.assertEqual(len(by_shape), len(list(shapes())))
            self.assertEqual({shape: error for shape, error in by_shape.items() if abs(error) > 0.03}, {}, release)


if __name__ == "__main__":
    if sys.argv[1] == "--record":
        for path in sys.argv[2:]:
            record(path)
    else:
        report()
