import random

from support import SMALL, Case, rows

FIGURES = ("keys_mean", "used_bytes_mean", "stale_keys_mean", "stale_bytes_mean", "residency_p90_s", "hit_ratio",
           "expiry_cpu_share", "scan_cpu_share")
# The worst of their kind, which a scaled run understates.
WORST = {"wait_max_ms", "wait_p99_worst_10s_ms"}
TOKENS = {"duration": "40m", "warmup": "20m", "policies": ["redis-7.4"],
          "workload": {"tokens": {"writes": 600, "ttl": "10m", "preload": "steady"}}}


def random_group(draw):
    life, rate = draw.uniform(300, 900), draw.uniform(300, 600)
    group = {"ttl": draw.choice([life, {"uniform": [life / 2, 1.5 * life]}, {"exponential": life},
                                 {"mix": [{"weight": 1, "ttl": 30}, {"weight": 2, "ttl": 1.5 * life}]}]),
             "value_size": draw.choice([20, 2000, {"lognormal": {"median": 300, "sigma": 0.6}}]),
             "ttl_jitter": draw.choice([0, "20%", 10]), "db": draw.choice([0, 0, 1]), "preload": "steady"}
    rate = draw.choice([rate, rate, {"cycle": {"mean": rate, "period": 1200}},
                        {"bursts": {"rate": 4 * rate, "length": 60, "every": 240}},
                        {"batches": {"count": round(100 * rate), "every": 100}}])
    if draw.random() < 0.5:
        return {**group, "writes": rate, "read_after": {"delay": life + 0.01, "share": draw.choice([0, 0.4])}}
    return {**group, "keys": draw.randrange(1_000_000, 4_000_000), "zipf": draw.choice([0, 0.7, 0.95]),
            "reads": rate, "writes": 100, "on_miss": "set", "on_hit": draw.choice(["none", "refresh"])}


def random_scenario(seed):
    draw = random.Random(seed)
    policy = draw.choice(["redis-6.2", "redis-7.4", "redis-8.8", "valkey-9.1", "combined", "lazy-only"])
    settings = draw.choice([{}, {"hz": 50}, {"active_expire_effort": 7}, {"scan_rate": 5, "scan_count": 500},
                            {"maxmemory": "80mb", "maxmemory_policy": draw.choice(["allkeys-lru", "volatile-ttl"])}])
    return {"duration": "45m", "warmup": "20m", "seed": seed, "policies": [policy], "settings": settings,
            "workload": {name: random_group(draw) for name in "abc"[:draw.randint(1, 3)]}}


class Scaling(Case):
    def both(self, scenario):
        return self.summary(scenario)[0], self.summary(scenario, "--scale", "auto")[0]

    def test_random_scenarios_give_the_full_sizes_figures(self):
        for seed in range(1, 6):
            whole, small = self.both(random_scenario(seed))
            self.assertGreater(int(small["scale"]), 1, f"seed {seed} would compare a run with itself")
            for column in FIGURES:
                with self.subTest(seed=seed, column=column):
                    self.near(small[column] or 0, whole[column] or 0, 0.05)

    def test_every_column_of_every_sheet_is_of_the_full_size(self):
        """A figure that is not enlarged, or should not have been, is off by the whole scale."""
        pages = {"keys": 900_000, "reads": 900, "on_miss": "set", "ttl": "10m", "preload": "steady"}
        run = ["run", self.write({**TOKENS, "workload": {**TOKENS["workload"], "pages": pages}}),
               "--set", "settings.scan_rate=20"]
        self.call(*run, "--out", "whole")
        self.call(*run, "--out", "small", "--scale", 8)
        self.assertEqual([self.sheet(f"{name}/summary.csv")[0]["scale"] for name in ("whole", "small")], ["1", "8"])
        for sheet in "summary.csv", "groups.csv":
            for whole, small in zip(self.sheet(f"whole/{sheet}"), self.sheet(f"small/{sheet}")):
                for column in whole.keys() - {"policy", "model", "group", "scale", *WORST}:
                    with self.subTest(sheet=sheet, column=column):
                        self.assertEqual(small[column] == "", whole[column] == "")
                        self.near(small[column] or 0, whole[column] or 0, 0.5)
        whole, small = self.sheet("whole/timeseries.csv"), self.sheet("small/timeseries.csv")
        self.assertEqual([row["time_s"] for row in small], [row["time_s"] for row in whole])
        for column in whole[0].keys() - {"policy", *WORST}:
            with self.subTest(column=column):
                self.near(*(sum(float(row[column] or 0) for row in rows) for rows in (small, whole)), 0.5)
        self.assertEqual(self.summary("small/scenario.json"), self.sheet("small/summary.csv"))

    def test_a_mass_expiry_drains_as_slowly_as_at_full_size(self):
        whole, small = self.both({"duration": "20m", "policies": ["redis-7.4"],
                                  "workload": {"coupons": {"preload": 2_000_000, "ttl": {"at": "5m"}}}})
        self.assertGreater(int(small["scale"]), 1)
        for column in "stale_bytes_mean", "residency_p99_s", "expiry_cpu_ms":
            self.near(small[column], whole[column], 0.05)

    def test_a_cluster_node_keeps_the_size_of_its_slots_tables(self):
        whole, small = self.both({**TOKENS, "settings": {"cluster_slots": 5461}})
        self.assertGreater(int(small["scale"]), 1)
        for column in "used_bytes_mean", "stale_keys_mean", "wait_p999_ms":
            self.near(small[column], whole[column], 0.15 if "wait" in column else 0.05)

    def test_where_the_law_fails_it_says_why_and_runs_at_full_size(self):
        limited = {"maxmemory": "10mb"}
        full = {"duration": "5m", "policies": ["redis-7.4"], "workload": {"a": {"writes": 600, "ttl": "1d"}}}
        for scenario, reason in (
                (SMALL, "too few"),
                ({"duration": 5, "script": ["0s SET k v"]}, "script"),
                ({**SMALL, "policies": ["memcached"]}, "fixed sizes"),
                ({**TOKENS, "workload": {"a": {"preload": 100_000, "ttl": {"at": "30m"}}}},
                 "only a few cycles"),
                ({**full, "settings": {**limited, "maxmemory_policy": "allkeys-lfu"}}, "LFU"),
                ({**full, "settings": {**limited, "maxmemory_policy": "allkeys-lru"}}, "LRU clock"),
                ({**full, "settings": {"cluster_slots": 100}}, "too few slots")):
            with self.subTest(reason):
                done = self.call("run", self.write(scenario), "--scale", 16, "--csv")
                self.assertRegex(done.stderr, f"full size.*{reason}")
                self.assertEqual(rows(done.stdout)[0]["scale"], "1")

    def test_a_small_group_is_called_rough_and_does_not_hold_the_rest_back(self):
        done = self.call("run", self.write(TOKENS), "--scale", 20, "--csv",
                         "--set", 'workload.flags={"preload": 30, "ttl": null}')
        self.assertEqual(rows(done.stdout)[0]["scale"], "16")
        self.assertIn("20 is taken as 16", done.stderr)
        self.assertIn('"flags" alone are rough', done.stderr)
