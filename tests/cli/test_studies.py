import json
import resource
import shutil
import signal
import statistics
import subprocess

from support import BINARY, DATA, SMALL, Case, contents, rows, wait_until

GRID = ["--vary", "settings.hz=5..40:x2", "--vary", "workload.a.ttl=500ms,2s", "--replicates", "2"]


class Sweeps(Case):
    def setUp(self):
        super().setUp()
        self.sweep = ["sweep", self.write(SMALL), *GRID]

    def reference(self):
        self.call(*self.sweep, "--jobs", 1, "--out", "reference")
        return contents(self.folder / "reference")

    def test_a_grid_has_a_row_per_run_in_plain_units(self):
        found = rows(self.call(*self.sweep).stdout)
        self.assertEqual(len(found), 4 * 2 * 3 * 2)
        self.assertEqual(list(found[0])[:4], ["policy", "replicate", "settings.hz", "workload.a.ttl"])
        self.assertEqual({row["workload.a.ttl"] for row in found}, {"0.5", "2"})
        # Common random numbers: a replicate has the same requests at every point and under every policy.
        self.assertEqual(len({(row["replicate"], row["requests"]) for row in found}), 2)
        self.assertEqual(len({row["requests"] for row in found}), 2)

    def test_a_range_is_in_the_unit_of_its_field(self):
        for path, values, cells in (("workload.a.ttl_jitter", "0..50%:25%", ["0", "0.25", "0.5"]),
                                    ("workload.a.ttl_jitter", "0..+50%:25%,50%", ["0", "+0.25", "+0.5", "0.5"]),
                                    ("workload.a.ttl_jitter", "+30s..+1m:+30s", ["+30", "+60"]),
                                    ("workload.a.ttl", "60..2m:60", ["60", "120"]),
                                    ("workload.a.value_size", "1000000..2m:1m", ["1000000", "2000000"])):
            sweep = ["sweep", "scenario.json", "--policy", "ideal", "--vary"]
            found = rows(self.call(*sweep, f"{path}={values}").stdout)
            self.assertEqual([row[path] for row in found], cells)
        self.assertEqual(self.call(*sweep, "workload.a.ttl_jitter=0..50%:25%").stdout,
                         self.call(*sweep, "workload.a.ttl_jitter=0%,25%,50%").stdout)

    def test_the_aggregate_has_students_interval(self):
        self.assertIn("±", self.call("run", "scenario.json", "--replicates", 5, "--out", "out").stdout)
        keys = [float(row["keys_mean"]) for row in self.sheet("out/summary.csv")[:5]]
        aggregate = self.sheet("out/aggregate.csv")[0]
        self.near(aggregate["keys_mean_ci_high"],
                  statistics.mean(keys) + 2.776445 * statistics.stdev(keys) / 5 ** 0.5, 1e-6)

    def test_jobs_and_shards_do_not_change_a_byte(self):
        reference = self.reference()
        self.call(*self.sweep, "--jobs", 2, "--out", "two")
        self.assertEqual(contents(self.folder / "two"), reference)
        subprocess.run(["parallel", "--will-cite", "-q", BINARY, *self.sweep, "--shard", "{}/3", "--out", "s{}",
                        ":::", "1", "2", "3"], cwd=self.folder, check=True, capture_output=True)
        self.call("merge", "s3", "s1", "s2", "--out", "merged")
        self.assertEqual(contents(self.folder / "merged"), reference)

    def test_merge_names_missing_repeated_and_foreign_shards(self):
        for number in 1, 2:
            self.call(*self.sweep, "--shard", f"{number}/4", "--out", f"s{number}")
        self.call(*self.sweep, "--seed", 2, "--shard", "3/4", "--out", "other")
        with open(self.folder / "s2/runs.journal", "r+b") as journal:
            journal.truncate(100)
        self.refused(["merge", "other", "s1", "s1", "s2", "--out", "merged"], "other is foreign",
                     "1/4 is repeated", "2/4 in s2 is unfinished", "3/4 is missing", "4/4 is missing")

    def test_finished_runs_survive_a_kill(self):
        self.sweep += ["--set", "duration=40m", "--set", "sample_every=1m"]
        reference = self.reference()
        for stop in signal.SIGKILL, signal.SIGINT:
            journal = self.folder / stop.name / "runs.journal"
            process = self.start(*self.sweep, "--jobs", 1, "--out", stop.name,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            wait_until(lambda: journal.exists() and journal.stat().st_size > 200_000)
            process.send_signal(stop)
            self.assertEqual(process.wait(), -stop)
            self.assertRegex(self.call(*self.sweep, "--out", stop.name).stderr, r"\d+ of 48 runs were already")
            self.assertEqual(contents(journal.parent), reference)

    def test_finished_runs_survive_a_failed_write(self):
        done = self.call(*self.sweep, "--out", "out", status=1,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)))
        self.assertIn("cannot write out/runs.journal", done.stderr)
        self.assertIn("runs were already", self.call(*self.sweep, "--out", "out", "--overwrite").stderr)
        self.assertEqual(contents(self.folder / "out"), self.reference())

    def test_a_result_file_that_was_cut_is_made_again(self):
        reference = self.reference()
        self.write("policy", "reference/timeseries.csv")
        self.assertEqual(self.reference(), reference)

    def test_set_is_stronger_than_a_files_own_vary(self):
        found = self.summary({**SMALL, "vary": ["settings.hz=1,2"]}, "--policy", "combined", "--set", "settings.hz=5")
        self.assertEqual([row["cycles"] for row in found], ["100"])

    def test_a_failed_write_to_standard_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.call(*self.sweep, stdout=full, status=1).stderr)

    def test_every_point_is_checked_before_any_runs(self):
        self.refused([*self.sweep, "--vary", "warmup=1s,5s,1h", "--out", "out"], "warmup", "1h")
        self.assertFalse((self.folder / "out").exists())


class Folders(Case):
    def test_another_study_needs_overwrite(self):
        run = ["run", self.write(SMALL), "--out", "out"]
        table = self.call(*run).stdout
        (self.folder / "out/report.html").touch()
        self.assertEqual(self.call(*run, "--jobs", 1).stdout, table)
        self.refused([*run, "--seed", 2], "another study", "--overwrite")
        self.call(*run, "--seed", 2, "--overwrite")
        self.assertEqual(self.sheet("out/summary.csv")[0]["seed"], "2")
        self.assertFalse((self.folder / "out/report.html").exists())

    def test_foreign_files_are_never_replaced(self):
        self.refused(["run", self.write(SMALL), "--out", ".", "--overwrite"], "scenario.json")
        self.call("run", "scenario.json", "--out", "out")
        self.write("mine", "out/notes.txt")
        self.refused(["run", "scenario.json", "--out", "out", "--overwrite"], "notes.txt")

    def test_a_run_that_fails_leaves_the_earlier_results(self):
        self.call("run", self.write(SMALL), "--out", "out")
        before = contents(self.folder / "out")
        self.write({"trace": {"path": self.write("0,k,1,1,1,set,x\n", "bad.csv"), "format": "twitter"}})
        self.refused(["run", "scenario.json", "--out", "out", "--overwrite"], "line 1")
        self.assertEqual(contents(self.folder / "out"), before)

    def test_shards_in_format_1_still_merge_whole(self):
        shutil.copytree(DATA / "format-1", self.folder / "old")
        self.call("merge", "old/shard-1", "old/shard-2", "--out", "merged")
        for name in "summary.csv", "groups.csv", "timeseries.csv", "residency.csv", "aggregate.csv":
            self.assertEqual(contents(self.folder / "merged")[name], contents(self.folder / "old/whole")[name])
        self.call("check", "old/whole/scenario.json")

    def test_stored_figures_are_found_by_name(self):
        shutil.copytree(DATA / "format-1", self.folder / "old")
        for shard in "old/shard-1", "old/shard-2":
            headers = {path.name: path.read_text().splitlines(True)[0] for path in (self.folder / shard).glob("*.csv")}
            headers["summary.csv"] = headers["summary.csv"].replace(",requests,reads,", ",reads,not_yet_invented,")
            manifest = json.loads((self.folder / shard / "study.json").read_text())
            self.write({**manifest, "headers": headers}, f"{shard}/study.json")
        self.call("merge", "old/shard-1", "old/shard-2", "--out", "merged")
        stored, merged = self.sheet("old/whole/aggregate.csv")[0], self.sheet("merged/aggregate.csv")[0]
        self.assertEqual((merged["reads"], merged["keys_mean"]), (stored["requests"], stored["keys_mean"]))
        self.assertNotIn("requests", merged)

    def test_a_traces_notes_are_told_again_when_its_folder_is_reopened(self):
        trace = {"path": self.write("0,k,1,1,1,set,600\n1,k,1,1,1,get,0\n", "short.csv"), "format": "twitter"}
        run = ["run", self.write({"trace": trace}), "--out", "out"]
        for _ in "made", "reopened":
            self.assertRegex(self.call(*run).stderr, "warning: .* shorter than its TTLs")

    def test_a_newer_format_is_refused(self):
        self.call("run", self.write(SMALL), "--out", "out")
        self.write({"program": "ttlsim", "format_version": 2}, "out/study.json")
        self.refused(["run", "scenario.json", "--out", "out"], "format_version is 2")
