"""What commands do over time and at maxmemory. tests/unit/differential_test.cpp covers their effects on keys."""
from support import DATA, Case, rows


class Commands(Case):
    def script(self, lines, policy="redis-7.4", duration=9, **settings):
        return self.summary({"duration": duration, "script": lines, "settings": settings}, "--policy", policy)[0]

    def last_sample(self, scenario, policy):
        self.call("run", self.write(scenario), "--policy", policy, "--out", "out")
        sample = self.sheet("out/timeseries.csv")[-1]
        (self.folder / "out").rename(self.folder / f"out{len(list(self.folder.iterdir()))}")
        return sample

    def test_captures_end_with_the_keys_and_bytes_of_the_real_server(self):
        for truth in rows((DATA / "monitor/truth.csv").read_text()):
            with self.subTest(truth["file"]):
                trace = {"path": str(DATA / "monitor" / truth["file"]), "format": "monitor"}
                last = self.last_sample({"trace": trace, "settings": {"active": False}}, truth["policy"])
                self.assertEqual(last["keys"], truth["keys"])
                self.near(last["used_bytes"], truth["used_bytes"], 0.02)

    def test_a_waiter_takes_a_push_until_its_timeout(self):
        for waiting, hits in [(["0s BLPOP q 0"], "0"), (["0s BLPOP q 3"], "0"), (["0s BLPOP q 1.5"], "1"),
                              (["0s MULTI", "0s BLPOP q 0", "0s EXEC"], "1"), (["0s BZPOPMIN q 0"], "1")]:
            self.assertEqual(self.script([*waiting, "2s RPUSH q job", "3s EXISTS q"])["hits"], hits, waiting)

    def test_only_commands_that_can_grow_are_refused_at_maxmemory(self):
        full = ["0s HSET h f v", "0s RPUSH l a b", f"0s SET big {'v' * 5000}"]
        for command, refused in ("HDEL h f", "0"), ("LPOP l", "0"), ("LPUSHX l c", "1"), ("MSET a 1 b 2", "2"):
            self.assertEqual(self.script([*full, f"1s {command}"], maxmemory=4000)["writes_refused"], refused, command)

    def test_a_peek_does_not_save_a_key_from_eviction(self):
        def writes(at):
            return [f"{at}s SET k{at}-{n} {'v' * 500}" for n in range(100)]

        for command, saves in ("EXISTS {}", False), ("TTL {}", False), ("STRLEN {}", True), ("SETNX {} v", True):
            lines = [*writes(0), *writes(20), *(f"40s {command.format(f'k0-{n}')}" for n in range(100)), *writes(60),
                     *(f"80s GET k0-{n}" for n in range(100))]
            settings = {"maxmemory": 130_000, "maxmemory_policy": "allkeys-lru", "maxmemory_samples": 30}
            run = self.summary({"duration": 90, "warmup": 70, "script": lines, "settings": settings},
                               "--policy", "redis-7.4")[0]
            self.assertAlmostEqual(float(run["hit_ratio"]), saves, delta=0.3, msg=command)

    def test_scan_removes_the_stale_keys_that_match(self):
        stale = [f"0s SET {kind}:{n} v EX 1" for kind in "ab" for n in range(50)]
        for scans, reclaimed in [(["0 COUNT 1000"], "100"), (["0 MATCH a:* COUNT 1000"], "50"),
                                 (["0", *["17"] * 30], "100")]:
            run = self.script([*stale, *(f"5s SCAN {scan}" for scan in scans)], "lazy-only")
            self.assertEqual(run["reclaimed_lazy"], reclaimed, scans)

    def test_a_script_may_shorten_an_in_place_write(self):
        lines = ["0s ZADD board ann", "0s HSET h v", "0s LTRIM l", "1s EXISTS board h l"]
        done = self.call("run", self.write({"duration": 5, "script": lines}), "--policy", "ideal", "--csv")
        self.assertEqual(rows(done.stdout)[0]["hits"], "2")
        self.assertIn("script.0", done.stderr)
