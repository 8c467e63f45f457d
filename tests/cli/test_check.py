import resource

from support import ROOT, SMALL, Case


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

    def test_a_backlog_of_fields_is_not_said_to_have_its_warm_up(self):
        text = self.call("check", ROOT / "scenarios/field-backlog.json", "--policy", "8.8 node").stdout
        self.assertIn("at least 5 s; only a run can tell", text)

    def test_hash_tags_get_a_note_where_no_policy_is_a_node(self):
        tagged = ["check", self.write(SMALL), "--policy", "redis-7.4", "--set", "workload.a.hash_tags=3"]
        self.assertIn("workload.a.hash_tags is unused", self.call(*tagged).stderr)
        self.assertNotIn("unused", self.call(*tagged, "--set", "settings.cluster_slots=16").stderr)

    def test_a_list_of_both_times_and_shares_gets_a_warning(self):
        vary = ["check", self.write(SMALL), "--vary"]
        self.assertIn("mixes times and shares", self.call(*vary, "workload.a.ttl_jitter=0,+1s,+10%").stderr)
        self.assertNotIn("mixes", self.call(*vary, "workload.a.ttl_jitter=0,+5%,+10%").stderr)

    def test_a_folder_that_cannot_be_written_is_found_before_the_run(self):
        done = self.call("run", self.write(SMALL), "--set", "duration=3000d", "--out", "out", status=1, timeout=30,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        self.assertIn("cannot write out/", done.stderr)
