from support import Case, rows

SCENARIO = {"duration": 60, "warmup": 20, "policies": ["redis-7.0"],
            "workload": {"kept": {"preload": 8000, "ttl": "1d"}, "locks": {"writes": 300, "ttl": 2}}}


def cpu(row):
    return float(row["expiry_cpu_share"]) + float(row["scan_cpu_share"])


class Tune(Case):
    def tune(self, *words, status=0):
        return self.call("tune", self.write(SCENARIO), *words, status=status)

    def test_no_point_of_a_plain_sweep_does_better(self):
        best = rows(self.tune("--require", "stale_keys_share<=0.03", "--csv", "--out", "out").stdout)[0]
        self.assertEqual(self.sheet("out/summary.csv")[0], best)
        grid = rows(self.call("sweep", "scenario.json", "--vary", "settings.hz=10,20,50,100,200,500",
                              "--vary", "settings.active_expire_effort=1..10").stdout)
        self.assertLessEqual(cpu(best), min(cpu(row) for row in grid if float(row["stale_keys_share"]) <= 0.029))
        knobs = [f"--set={column}={value}" for column, value in best.items() if column.startswith("settings.")]
        self.assertEqual(len(knobs), 4)
        self.assertLessEqual(float(self.summary(SCENARIO, *knobs, "--seed", 77)[0]["stale_keys_share"]), 0.031)

    def test_prints_what_to_change_and_what_to_watch(self):
        text = self.tune("--require", "residency_p99_s<=3s", "--require", "stale_bytes_share <= 5%").stdout
        for part in "today", "trade-off front", "CONFIG SET hz", "active-expire-effort", "expired_stale_perc":
            self.assertIn(part, text)

    def test_says_whether_even_ideal_would_fail(self):
        for requirement, verdict in ("used_bytes_mean<=1kb", "is not the problem"), ("stale_keys_mean<=0", "is the"):
            text = " ".join(self.tune("--require", requirement, status=3).stdout.split())
            self.assertIn("nearest", text)
            self.assertIn("so expiry " + verdict, text)

    def test_an_empty_cell_or_a_lower_bound_meets_nothing(self):
        self.tune("--require", "hit_ratio<=1", status=3)
        late = ["--set", 'workload.kept.ttl={"at":"59.999s"}', "--set", "workload.locks.writes=0"]
        self.tune("--require", "residency_max_s<=1000", *late, status=3)

    def test_wrong_calls(self):
        tune = ["tune", self.write(SCENARIO), "--require"]
        self.refused([*tune, "stale_key_share<=0.1"], 'did you mean "stale_keys_share"')
        self.refused([*tune, "stale_keys_share<=5"], "5%")
        self.refused([*tune, "keys_mean<=5", "--policy", "memcached"], "none of the knobs")
