import json
import os
import signal
import subprocess

from redis_server import Server
from support import Case, rows, wait_until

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

    def best(self, *words, scenario=SCENARIO, status=0):
        done = self.call("tune", self.write(scenario), "--csv", "--require", *words, status=status)
        return rows(done.stdout)[0], " ".join(done.stderr.split())

    def test_a_service_and_fix_hold_their_settings(self):
        best, text = self.best("stale_keys_share<=0.03", "--service", "elasticache", "--fix", "scan-rate,db")
        self.assertEqual((best["settings.hz"], best["settings.scan_rate"]), ("10", "0"))
        self.assertGreater(int(best["settings.active_expire_effort"]), 1)
        self.assertNotIn("CONFIG SET hz", text)
        self.assertIn("takes ElastiCache to expire keys as the public release does", text)

    def test_a_worst_case_that_only_too_large_a_run_could_settle_is_refused_by_name(self):
        huge = {"duration": "100d", "warmup": "50d", "policies": ["redis-7.4"],
                "workload": {"a": {"writes": 20_000, "ttl": "40d"}}}
        self.refused(["tune", self.write(huge), "--require", "wait_p99_worst_10s_ms<=1s"],
                     "wait_p99_worst_10s_ms<=1s", "too large to run here")

    def test_a_group_moves_to_a_database_of_its_own_where_there_is_one(self):
        late = ["locks.residency_p99_s<=2s", "--fix", "scan_rate", "--service"]
        best, _ = self.best(*late, "azure", "--out", "out")
        self.assertEqual(best["workload.locks.db"], "1")
        today = json.loads((self.folder / "out/study.json").read_text())["marks"]["today"]
        self.assertEqual(self.sheet("out/summary.csv")[today]["stale_keys_mean"],
                         self.summary(SCENARIO)[0]["stale_keys_mean"])
        self.best(*late, "memorystore-cluster", status=3)

    def test_the_first_varied_value_that_will_do_is_chosen(self):
        midnight = {"duration": 200, "policies": ["redis-7.4"],
                    "workload": {"a": {"preload": 150_000, "ttl": {"at": "100s"}}}}
        best, _ = self.best("wait_p99_worst_10s_ms<=5ms", "--vary", "workload.a.ttl_jitter=0,1ms,1m,90s",
                            scenario=midnight)
        self.assertEqual((best["workload.a.ttl_jitter"], best["settings.hz"]), ("60", "10"))

    def test_latency_is_harmed_only_when_asked(self):
        midnight = {"duration": 20, "policies": ["redis-7.4"],
                    "workload": {"a": {"preload": 150_000, "ttl": {"at": "5s"}}}}
        quicker = ["stale_bytes_mean<=800kb", "--fix", "hz,scan_rate", "--scale", 1]
        self.assertIn("harm to latency", self.best(*quicker, scenario=midnight, status=3)[1])
        self.best(*quicker, "--require", "pause_max_ms<=60ms", scenario=midnight)

    def test_the_hz_that_is_chosen_is_the_one_in_force(self):
        best, _ = self.best("stale_keys_share<=0.09", "--set", "settings.clients=3500", "--fix",
                            "active_expire_effort,scan_rate,db")
        self.assertNotIn(best["settings.hz"], ("12", "15"))

    def test_the_printed_sweeper_empties_a_real_database(self):
        in_db_2 = [f"--set=workload.{name}.db=2" for name in SCENARIO["workload"]]
        text = self.tune("--require", "stale_keys_share<=0.02", "--service", "memorystore-cluster", *in_db_2).stdout
        command = next(line for line in text.splitlines() if "SCAN \"" in line)
        with Server("--enable-debug-command", "yes") as server:
            server.all([("DEBUG", "SET-ACTIVE-EXPIRE", 0), ("SELECT", 2)])
            server.all(("SET", n, 1, "PX", 1) for n in range(3000))
            sweeper = subprocess.Popen(command.replace("redis-cli", f"redis-cli -s {server.folder}/socket"),
                                       shell=True, start_new_session=True)
            try:
                wait_until(lambda: server("DBSIZE") == 0)
            finally:
                os.killpg(sweeper.pid, signal.SIGKILL)
                sweeper.wait()

    def test_wrong_calls(self):
        tune = ["tune", self.write(SCENARIO), "--require"]
        self.refused([*tune, "stale_key_share<=0.1"], 'did you mean "stale_keys_share"')
        self.refused([*tune, "stale_keys_share<=5"], "5%")
        for words, fragment in ((["--policy", "memcached"], "none of the knobs"), (["--fix", "hs"], '"hz"'),
                                (["--service", "elasticash"], '"elasticache"'),
                                (["--service", "azure", "--vary", "settings.hz=10,20"], "does not let you"),
                                (["--vary", "settings.sample_size=20,40"], "no real server")):
            self.refused([*tune, "keys_mean<=5", *words], fragment)
