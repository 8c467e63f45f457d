import json
import os
import pty
import re

from support import ROOT, SMALL, Case, contents, rows


class Table(Case):
    def test_shows_units_and_minimums_and_warns_of_a_run_that_is_not_steady(self):
        scenario = {"duration": 150, "warmup": 75, "workload": {"a": {"writes": 200, "ttl": 5}}}
        done = self.call("run", self.write(scenario), "--details")
        text = " ".join(done.stdout.split())
        self.assertIn("lazy-only active-only combined", text)
        self.assertRegex(text, r"median > 75 s [\d.]+ s")
        self.assertIn("MiB", text)
        self.assertIn("warning: under lazy-only, stale keys are still climbing at the end", done.stderr)
        self.assertIn("combined: It holds the same keys as active-only", text)
        self.assertNotIn("the same keys", self.call("run", self.write(SMALL), "--details").stdout)

    def test_the_answer_fits_a_screen_and_details_adds_to_it(self):
        path = self.write({**SMALL, "warmup": 10})
        for policies in [], ["--policy", "combined,redis-8.8,memcached,timer-wheel,segcache,ideal"]:
            *brief, hint = self.call("run", path, *policies).stdout.splitlines()
            full = self.call("run", path, *policies, "--details").stdout.splitlines()
            self.assertLess(len(brief), 40)
            self.assertLessEqual(max(map(len, brief)), 100)
            self.assertIn("--details", hint)
            self.assertEqual(full[:len(brief)], brief)
            self.assertIn("How stale keys were removed", full[len(brief):])
            self.assertRegex("\n".join(brief), r"(?s)total CPU.*Why, under")
            self.assertEqual("expiry index" in "".join(brief), bool(policies))
        self.refused(["run", path, "--details", "--csv"], "--details")

    def test_a_large_share_of_a_small_cache_is_not_called_little(self):
        path = self.write({"duration": 60, "warmup": 30, "workload": {"a": {"writes": 200, "ttl": 2}}})
        words = ["--policy", "combined,redis-8.8"]
        opening = " ".join(self.call("run", path, *words).stdout.split("\n\n")[0].split())
        for run, said in zip(self.summary(path, *words), re.findall(r"([\d.]+)% of the memory", opening), strict=True):
            self.near(said, 100 * float(run["stale_bytes_share"]), 0.01)

    def test_names_the_bottleneck(self):
        quiet = {"a": {"preload": 20000, "ttl": "1d"}, "b": {"writes": 2, "ttl": 1}}
        for policy, workload, limit in [
                ("lazy-only", quiet, "no request removed one"),
                ("redis-7.4", quiet, "the server examines only"),
                ("redis-7.4", {"a": {"writes": 2000, "ttl": 5}}, "however many stale keys remain"),
                ("redis-7.4", {"a": {"preload": 200000, "ttl": 1}}, "reached its time limit")]:
            path = self.write({"duration": 30, "workload": workload})
            self.assertIn(limit, " ".join(self.call("run", path, "--policy", policy).stdout.split()))

    def test_shows_the_harm_of_evicting_live_keys(self):
        done = self.call("run", ROOT / "scenarios/evicted-live-keys.json", "--policy", "redis-7.4,ideal",
                         "--set", "duration=100s", "--set", "warmup=70s", "--details")
        self.assertRegex(" ".join(done.stdout.split()), r"evicted [\d,]+ live keys .* points below ideal")

    def test_a_long_run_shows_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(lambda: (os.close(ours), os.close(theirs)))
        process = self.start("run", self.write(SMALL), "--set", "duration=300d",
                             preexec_fn=lambda: os.dup2(theirs, 2))
        self.assertIn(b"3 runs: ", os.read(ours, 100))
        self.assertIsNone(process.poll())


class Results(Case):
    def test_events_follow_each_key(self):
        self.call("run", ROOT / "scenarios/one-key.json", "--events", "events.csv")
        events = {(row["policy"], row["key"], row["event"]): row for row in self.sheet("events.csv")}
        self.assertEqual(events["lazy-only", "sample_key", "expired_lazy"]["stale_for_s"], "9.75")
        self.assertEqual(events["combined", "sample_key", "expired_active"]["time_s"], "150.3")
        self.assertEqual(events["combined", "forever", "live_at_end"]["deadline_s"], "")

    def test_the_log_of_cycles_adds_up_to_the_summary(self):
        runs = self.summary({**SMALL, "warmup": "5050ms"}, "--cycles", "cycles.csv",
                            "--policy", "lazy-only,combined,redis-7.4,timer-wheel,segcache")
        batches = [row for row in self.sheet("cycles.csv") if float(row["time_s"]) >= 5.05]
        for run in runs:
            for ours, theirs in ("examined", "keys_examined"), ("removed", "reclaimed_active"):
                self.assertEqual(sum(int(row[ours]) for row in batches if row["policy"] == run["policy"]),
                                 int(run[theirs]), (run["policy"], ours))

    def test_the_log_of_cycles_shows_the_rule_at_full_size(self):
        wave = {"duration": 3, "scale": 4, "workload": {"a": {"preload": 100_000, "ttl": 1}}}
        [run] = self.summary(wave, "--policy", "combined", "--cycles", "cycles.csv")
        batches = self.sheet("cycles.csv")
        self.assertEqual(sum(int(row["removed"]) for row in batches), 100_000)
        self.assertEqual(sum(row["then"] == "time cap" for row in batches), int(run["time_cap_count"]))
        self.assertEqual({row["then"] for row in batches}, {"stop", "repeat", "time cap"})
        for row in batches[:-1]:
            self.assertEqual(row["then"] == "stop", int(row["removed"]) <= int(row["examined"]) / 4, row)

    def test_a_log_replaces_only_a_log_of_its_own_kind(self):
        run = ["run", self.write(SMALL)]
        for _ in range(2):
            self.call(*run, "--events", "events.csv", "--cycles", "cycles.csv", "--out", "out")
        before = contents(self.folder / "out")
        for option, other in ("--events", "cycles.csv"), ("--cycles", "events.csv"):
            for path in "scenario.json", other:
                self.refused([*run, option, path, "--seed", 2, "--out", "out", "--overwrite"], "exists and is not")
            self.refused([*run, option, "log.csv", "--replicates", 2], "one run of each policy")
            self.refused([*run, option, "new/log.csv", "--out", "new/"], "for results only")
        self.refused([*run, "--events", "log.csv", "--cycles", "./log.csv"], "a file of its own")
        self.assertEqual(contents(self.folder / "out"), before)

    def test_the_files_agree_with_each_other(self):
        scenario = {**SMALL, "workload": {**SMALL["workload"], "b": {"writes": 30, "ttl": 1}}}
        [summary] = self.summary(scenario, "--policy", "combined", "--out", "out")
        series, steps = self.sheet("out/timeseries.csv"), self.sheet("out/residency.csv")
        self.assertEqual((series[0]["time_s"], series[-1]["time_s"], len(series)), ("0", "20", 1001))
        self.assertEqual(series[-1]["stale_keys"], summary["stale_at_end"])
        self.near(sum(int(row["stale_keys"]) for row in series) / 1001, summary["stale_keys_mean"], 0.05)
        self.assertEqual(steps[0]["at_risk"], summary["became_stale"])
        for sheet in series, self.sheet("out/groups.csv"):
            for column in "requests", "reclaimed_lazy", "reclaimed_active":
                self.assertEqual(sum(int(row[column]) for row in sheet), int(summary[column]))

    def test_the_stored_scenario_repeats_the_result(self):
        self.call("sweep", self.write(SMALL), "--policy", "redis-7.4,combined", "--set", "settings.hz=33",
                  "--seed", 9, "--replicates", 2, "--vary", "workload.a.ttl=1s,3s", "--out", "first")
        self.call("run", "first/scenario.json", "--out", "second")
        self.assertEqual(contents(self.folder / "first"), contents(self.folder / "second"))

    def test_labels_stay_text(self):
        labels = ['a,"b"', "=1+1", "два\nряда"]
        scenario = {**SMALL, "policies": [{"policy": "ideal", "label": label} for label in labels]}
        self.summary(scenario, "--replicates", 2, "--out", "out")
        self.assertEqual([row["policy"] for row in self.sheet("out/aggregate.csv")],
                         ['a,"b"', "'=1+1", "два\nряда"])
        self.assertEqual(len(self.summary(scenario, "--policy", labels[0])), 1)


class Settings(Case):
    def test_the_strongest_source_wins(self):
        path = self.write({"duration": 10, "workload": SMALL["workload"], "settings": {"hz": 2}, "policies": [
            "combined", {"policy": "combined", "label": "own", "hz": 3}, "lazy-only"]})

        def cycles(*words):
            return [row["cycles"] for row in rows(self.call("sweep", path, *words).stdout)]

        self.assertEqual(cycles(), ["20", "30", "0"])
        self.assertEqual(cycles("--set", "settings.hz=4"), ["40", "40", "0"])
        self.assertEqual(cycles("--set", "settings.hz=4", "--vary", "settings.hz=5"), ["50", "50", "0"])

    def test_a_setting_that_is_not_used_gets_a_note(self):
        path = self.write({**SMALL, "settings": {"active-expire-effort": 3, "scan_rate": 5}})
        notes = self.call("check", path, "--policy", "memcached,redis-5").stderr
        for note in "active_expire_effort is unused", '"memcached" has no scan_rate', "by redis-5.0":
            self.assertIn(note, notes)

    def test_a_part_of_a_name_gets_a_suggestion(self):
        for typed, meant in ("threshold", "repeat_threshold"), ("expire-effort", "active_expire_effort"):
            self.refused(["run", self.write(SMALL), "--set", f"settings.{typed}=1"], f'did you mean "{meant}"?')

    def test_a_backup_is_sent_to_inspect(self):
        for path in ROOT / "scenarios/shop.rdb.zst", self.write(b"REDIS0011\xff" + bytes(8), "dump.rdb"):
            self.refused(["run", path], "ttlsim inspect", "ttlsim import --rdb")

    def test_a_scenario_may_have_a_bom_comments_and_crlf(self):
        text = "\ufeff// why\r\n" + json.dumps(SMALL, indent=1).replace("\n", " /* x */\r\n")
        self.assertEqual(self.summary("-", input=text), self.summary(SMALL))
