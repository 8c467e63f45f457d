import resource

from support import SMALL, Case


class Check(Case):
    def test_every_trace_is_read(self):
        self.write("0,k,1,1,1,set,5\n9,k,1,1,1,get,0\n", "good.csv")
        self.write("0,k,1,1,1,set,x\n", "bad.csv")
        check = ["check", self.write({"trace": {"path": "good.csv", "format": "twitter"}}), "--vary"]
        self.refused([*check, "trace.path=good.csv,bad.csv"], "bad.csv", "line 1")
        self.refused([*check, "warmup=1s,1m"], "shorter than the trace")

    def test_a_surge_that_would_not_fit_is_refused(self):
        for group in ({"writes": {"batches": {"count": 1e11, "every": "300d"}}, "ttl": 1},
                      {"writes": {"bursts": {"rate": 1e8, "length": 1000, "every": "300d", "first": "9d"}}, "ttl": 500},
                      {"writes": 1e4, "ttl": {"steps": [{"at": 0, "ttl": 1}, {"at": "1d", "ttl": "200d"}]}}):
            with self.subTest(group):
                self.refused(["check", self.write({"duration": "300d", "workload": {"a": group}}), "--policy", "ideal"],
                             "of memory")

    def test_the_warm_up_is_the_ttl_and_a_lap_of_the_cycle(self):
        scenario = {"duration": "2m", "warmup": "1m", "policies": ["redis-7.4"], "workload": {
            "kept": {"preload": 40_000, "ttl": "1d"}, "locks": {"writes": 10, "ttl": "30s"}}}
        text = self.call("check", self.write(scenario)).stdout
        self.assertIn("A run takes", text)
        self.near(text.split("a warm-up of about ")[1].split(" s, and has 60 s")[0], 30 + 40_000 / 200, 0.25)

    def test_a_folder_that_cannot_be_written_is_found_before_the_run(self):
        done = self.call("run", self.write(SMALL), "--set", "duration=3000d", "--out", "out", status=1, timeout=30,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        self.assertIn("cannot write out/", done.stderr)
