"""The benchmark's workloads and trace files."""
import numpy as np

SECONDS, TTL, KEY_SIZE, VALUE_SIZE = 200, 60, 20, 80


def zipf_reads(scale, **settings):
    """At scale 1, 20 million cache-aside reads of 10 million keys, of which about 1.7 million are resident."""
    group = {"keys": round(1e7 * scale), "zipf": 0.99, "reads": 1e5 * scale, "on_miss": "set", "ttl": TTL,
             "key_size": KEY_SIZE, "value_size": VALUE_SIZE}
    return {"duration": SECONDS, "workload": {"pages": group}, "settings": settings}


def five_groups(scale):
    """The same work in five equal groups, whose requests must be merged."""
    return {"duration": SECONDS, "workload": dict.fromkeys("abcde", zipf_reads(scale / 5)["workload"]["pages"])}


def evicting_replay(path, scale):
    """The same reads with TTLs that outlast the run, under a limit that holds about as many keys."""
    return {"trace": replay(path, "twr")["trace"] | {"ttl": "1h"},
            "settings": {"maxmemory": round(340 * 2**20 * scale), "maxmemory_policy": "allkeys-lru"}}


def overwrites(scale):
    """At scale 1, 8 million writes spread evenly over 2 million keys, so that none stays in a processor's cache."""
    return {"duration": 100, "workload": {"rows": {"keys": round(2e6 * scale), "writes": 8e4 * scale, "ttl": TTL}}}


def fresh_keys(count):
    return {"duration": 100, "workload": {"fresh": {"writes": count / 100, "ttl": "1h"}}}


def mass_expiry(count):
    return {"duration": 10 + count / 50_000, "workload": {"all": {"preload": round(count), "ttl": {"at": 1}}}}


def idle_year():
    return {"duration": "365d", "workload": {"few": {"preload": 1000, "ttl": {"uniform": ["1d", "300d"]}}}}


def cluster52(seconds):
    """Twitter's cluster 52 (Yang, Yue and Rashmi, OSDI 2020; CC BY 4.0) from cold. The keys are its working
    set over its mean size, and its writes are taken to be as popular as its reads."""
    ttl = {"mix": [{"weight": 65, "ttl": "1d"}, {"weight": 27, "ttl": "14d"}, {"weight": 7, "ttl": "12h"}]}
    return {"duration": seconds, "workload": {"objects": {
        "keys": 48_000_000, "zipf": 1.2117, "reads": 22_795, "writes": 1455, "ttl": ttl,
        "key_size": 20, "value_size": 273}}}


def write_traces(folder, scale):
    """The requests of zipf_reads as a twr file, and their first quarter as Twitter CSV."""
    rate, generator = round(1e5 * scale), np.random.default_rng(52)
    popularity = np.arange(1, round(1e7 * scale) + 1, dtype=float) ** -0.99
    ids = generator.permutation(len(popularity))
    record = np.dtype([("time", "<u4"), ("id", "<u8"), ("sizes", "<u4"), ("action", "<u4")])
    records = np.zeros(SECONDS * rate, record)
    records["time"] = np.repeat(np.arange(SECONDS), rate)
    records["id"] = generator.choice(ids, len(records), p=popularity / popularity.sum())
    records["sizes"], records["action"] = (KEY_SIZE << 22) + VALUE_SIZE, 1 << 24
    records.tofile(folder / "trace.twr")
    with open(folder / "trace.csv", "w") as text:
        for time, key in records[["time", "id"]][:len(records) // 4].tolist():
            text.write(f"{time},user:{key:015},{KEY_SIZE},{VALUE_SIZE},7,get,0\n")
    return folder / "trace.twr", folder / "trace.csv"


def replay(path, form):
    return {"trace": {"path": str(path), "format": form, "on_miss": "set", "ttl": TTL}}
