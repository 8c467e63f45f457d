"""What `run` tells a person, held against the figures that the same scenario gives at full size."""
import json
import re
import shlex

from support import DATA, ROOT, Case, rows

UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "us": 1e-3, "ms": 1, "s": 1e3, "%": 0.01}
FIGURE = r"([\d.,]+ ?(?:[KMG]?i?B|[um]?s|%))"
COLUMNS = {"stale memory": "stale_bytes_mean", "the p99 client wait of the worst 10 s": "wait_p99_worst_10s_ms",
           "the longest client wait": "wait_max_ms"}


def scenario(duration, warmup, workload, **settings):
    return {"duration": duration, "warmup": warmup, "workload": workload, "settings": settings,
            "policies": ["redis-7.4"]}


def hidden(keys, **settings):
    return scenario(keys / 100, keys / 200, {"profiles": {"preload": keys, "ttl": "7d"},
                                             "locks": {"writes": 100, "ttl": 2, "value_size": 2000}}, **settings)


STEADY = scenario(120, 60, {"tokens": {"writes": 1000, "ttl": 10, "value_size": 1000}})
MASS_EXPIRY = scenario(120, 0, {"coupons": {"preload": 400_000, "ttl": {"at": 20}},
                                "traffic": {"keys": 100, "reads": 500, "preload": 100, "ttl": None}})


def number(text):
    digits, unit = re.fullmatch(r"([\d.,]+) ?(.*)", text).groups()
    return float(digits.replace(",", "")) * UNITS[unit]


class Told(Case):
    def told(self, content, *words, **options):
        path = self.write(content) if isinstance(content, dict) else content
        return self.call("run", path, "--details", *words, **options).stdout

    def words(self, content, *words, **options):
        return " ".join(self.told(content, *words, **options).split())


class Advice(Told):
    def comes_true(self, content, *words, within=0.01):
        """Applies each piece of advice at full size, and returns the words of them all."""
        advice = re.findall(r"(?m)^((?:To|Or, to) (?:.+\n)+?)  To simulate it: (.*)", self.told(content, *words))
        [today] = self.summary(content)
        for text, options in advice:
            text = " ".join(text.split())
            [then] = self.summary(content, *shlex.split(options))
            title, before, after, bound = re.search(f"Gain: (.*?) goes from {FIGURE} to {FIGURE}( or less)?",
                                                    text).groups()
            column = COLUMNS[title]
            self.near(number(before), today[column], within)
            if bound:
                self.assertLess(float(then[column]), (1 + within) * number(after), text)
            else:
                self.near(number(after), then[column], within)
            self.assertLess(float(then[column]), 0.9 * float(today[column]), text)
            cpu = re.search(f"CPU .*? {FIGURE} of a core", text)[1]
            self.near(number(cpu), then["total_cpu_share"], 2 * within)
        self.assertNotRegex(str(advice), "sample_size|repeat_threshold|time_budget")
        return [" ".join(text.split()) for text, _ in advice]

    def test_short_ttls_among_long_ones_get_a_database_of_their_own(self):
        self.assertIn('move "locks" to a separate database', self.comes_true(hidden(50_000))[0])

    def test_a_cluster_node_has_no_other_database(self):
        advice = self.comes_true(hidden(50_000, cluster_slots=100))
        self.assertTrue(advice)
        self.assertNotIn("separate database", str(advice))

    def test_the_repeat_threshold_gets_effort(self):
        self.assertIn("raise active-expire-effort to 10", str(self.comes_true(STEADY)))

    def test_advice_from_a_scaled_run_holds_at_full_size(self):
        large = scenario("80m", "40m", {"tokens": {"writes": 500, "ttl": "10m", "preload": "steady"}})
        advice = self.comes_true(large, within=0.12)
        self.assertIn("Simulated at scale", advice[0])

    def test_a_mass_expiry_gets_jitter_or_hz_and_never_effort(self):
        advice = [text for text in self.comes_true(MASS_EXPIRY) if "wait" in text.split("Cost")[0]]
        self.assertIn('add a random 0 to', str(advice))
        self.assertIn("raise hz to 100", str(advice))
        self.assertNotIn("--set settings.active_expire_effort", self.told(MASS_EXPIRY))

    def test_jitter_that_outlasts_the_run_is_not_advised(self):
        text = self.words(MASS_EXPIRY, "--set", "duration=25s")
        self.assertIn("keys would outlast this one", text)
        self.assertNotIn("ttl_jitter", text)

    def test_a_scaled_run_promises_no_wait(self):
        text = self.words(MASS_EXPIRY, "--set", "workload.coupons.preload=100000000", "--set", "duration=2h",
                          "--scale", "auto")
        self.assertIn("In a scaled run it helps to", text)
        self.assertNotIn("Gain: the", text)

    def test_a_scaled_price_in_waits_is_marked_as_a_lower_bound(self):
        text = " ".join(self.call("run", ROOT / "scenarios/billion-keys.json").stdout.split())
        self.assertRegex(text, rf"worst 10 s goes from {FIGURE} to {FIGURE} \(at full size, both may be higher\)")

    def test_a_large_key_gets_lazy_freeing(self):
        content = scenario(20, 0, {"board": {"preload": 1, "ttl": 10, "type": "zset", "elements": 1_000_000},
                                   "traffic": {"keys": 100, "reads": 1000, "preload": 100, "ttl": None}})
        self.assertIn("lazyfree-lazy-expire", str(self.comes_true(content)))

    def test_a_background_scan_that_starves_the_cycle_is_found(self):
        content = {**STEADY, "settings": {"scan_rate": 5, "scan_count": 100}}
        self.assertIn("stop the background SCAN", str(self.comes_true(content)))

    def test_it_starts_from_the_hz_in_force(self):
        text = self.words(hidden(50_000, clients=3500))
        self.assertIn("dynamic-hz runs hz 10 as 20", text)
        self.assertIn("raise hz to 200", text)

    def test_negligible_waste_gets_none(self):
        text = self.words(scenario("20m", "10m", {"a": {"writes": 2, "ttl": 30},
                                                  "b": {"preload": 50_000, "ttl": None}}))
        self.assertIn("under 1 MiB or under 5%", text)
        self.assertNotRegex(text, "no advice|--set")

    def test_a_run_that_has_not_settled_gets_none(self):
        for content in [{**hidden(50_000), "duration": 60, "warmup": 30},
                        {**STEADY, "workload": {**STEADY["workload"], "b": {"writes": 1, "ttl": "1d"}}}]:
            text = self.words(content)
            self.assertIn("its run has not reached a steady state", text)
            self.assertNotIn("To simulate it", text)

    def test_a_doubt_about_the_scenario_stops_it(self):
        text = self.words({**STEADY, "doubts": [{"reason": "the model does not fit"}]})
        self.assertIn("its figures are in doubt", text)
        self.assertNotIn("To simulate it", text)

    def test_similar_short_lived_groups_move_together(self):
        content = hidden(50_000)
        content["workload"]["otp"] = {"writes": 60, "ttl": 4, "value_size": 2000}
        self.assertIn('move "locks" and "otp" to a separate database', self.comes_true(content)[0])

    def test_a_jitter_that_would_overflow_is_not_advised(self):
        content = scenario(300, 100, {"a": {"writes": {"batches": {"count": 60_000, "every": 50}}, "ttl": 45},
                                      "traffic": {"keys": 100, "reads": 500, "preload": 100, "ttl": None}})
        self.assertIn("ttl_jitter", self.told(content))
        [today] = self.summary(content)
        content["settings"] = {"maxmemory": int(1.15 * float(today["used_bytes_peak"]))}
        text = self.words(content)
        self.assertNotIn("ttl_jitter", text)
        self.assertRegex(text, r'each TTL of "a" \(raises refused writes from 0')

    def test_a_trace_gets_advice_unless_it_comes_through_a_pipe(self):
        trace = "".join(f"{n // 500},k{n},10,4000,1,set,10\n" for n in range(60_000))
        content = {"warmup": 60, "policies": ["redis-7.4"],
                   "trace": {"path": self.write(trace, "trace.csv"), "format": "twitter"}}
        self.assertTrue(self.comes_true(content))
        text = self.words(content, "--set", "trace.path=-", input=trace)
        self.assertIn("a pipe can be read only once", text)
        self.assertNotIn("--set", text)


class Opening(Told):
    def test_the_answer_comes_first_and_then_its_reason_and_the_next_step(self):
        [run] = self.summary(hidden(50_000))
        verdict, _, reason, step, groups, *_ = self.told(hidden(50_000)).split("\n\n")
        self.assertRegex(reason, "^Why, under redis-7.4")
        self.assertRegex(step, "^To free memory")
        share, held = re.match(f"Under redis-7.4, stale keys hold {FIGURE} of the memory \\({FIGURE}\\), "
                               'mostly in "locks"', " ".join(verdict.split())).groups()
        self.near(number(share), run["stale_bytes_share"], 0.01)
        self.near(number(held), run["stale_bytes_mean"], 0.01)
        self.assertEqual([line.split()[0] for line in groups.splitlines()], ["Group", "profiles", "locks"])

    def test_the_reason_gives_the_threshold_in_force_and_the_share_that_was_found(self):
        for policy, setting, threshold in (("combined", "repeat_threshold=60%", 0.6),
                                           ("redis-7.4", "active_expire_effort=4", 0.07)):
            words = ["--policy", policy, "--set", "settings." + setting]
            [run] = self.summary(STEADY, *words)
            said, found = re.search(f"at most {FIGURE} stale.*? Here {FIGURE} of the keys that it examines",
                                    self.words(STEADY, *words)).groups()
            self.near(number(said), threshold, 0.001)
            self.near(number(found), float(run["reclaimed_active"]) / float(run["keys_examined"]), 0.01)

    def test_a_few_keys_get_a_reason_without_fractions_of_a_key(self):
        text = self.words(scenario(600, 300, {"a": {"writes": 1, "ttl": 1}}), "--policy", "combined")
        self.assertRegex(text, "Why, under combined: (so few keys|a stale key waits only for the next cycle)")

    def test_the_suggested_warm_up_ends_the_suggestion(self):
        content = scenario(60, 0, {"a": {"writes": 100, "ttl": 10}})
        options = re.search(r"steady state, add (--set \S+ --set \S+)\.", self.words(content))[1].split()
        self.assertNotIn("no warm-up", self.words(content, *options))
        [run] = self.summary(content, *options)
        self.near(float(run["keys_mean"]) - float(run["stale_keys_mean"]), 1000, 0.04)

    def test_stale_fields_are_named(self):
        content = json.loads((DATA / "recordings/fields/scenarios/fields-few.json").read_text())
        [run] = self.summary(content, "--policy", "redis-7.4")
        text = self.words(content, "--policy", "redis-7.4")
        self.assertIn("Under redis-7.4, stale fields hold", text)
        shown = re.search(r"with a TTL [\d,]+ stale fields ([\d.,]+)", text)[1]
        self.near(shown.replace(",", ""), run["stale_fields_mean"], 0.01)

    def test_capacity_adds_up_and_is_held_against_maxmemory(self):
        content = {**STEADY, "settings": {"maxmemory": "32mb", "base_memory": "2mb"}}
        [run] = self.summary(content)
        view = re.search(r"Capacity under redis-7.4: .*? of maxmemory", self.words(content))[0]
        live, stale, tables, base, mean, peak, share = map(number, re.findall(FIGURE, view))
        self.near(live + stale + tables + base, mean, 0.01)
        self.near(stale / live, float(run["stale_keys_mean"]) / 10_000, 0.05)
        self.near(peak, float(run["used_bytes_peak"]) + 2**21, 0.01)
        self.near(share, peak / 2**25, 0.01)

    def test_refused_writes_come_first(self):
        self.assertRegex(self.words({**STEADY, "settings": {"maxmemory": "4mb"}}), "^The server is full")

    def test_a_changed_algorithm_is_pointed_out(self):
        done = self.call("run", self.write({**STEADY, "settings": {"sample_size": 40}}), "--csv")
        self.assertIn("changed sample_size", done.stderr)

    def test_a_folder_keeps_the_answer_and_gives_the_same_one_again(self):
        text = self.told(STEADY, "--out", "out")
        answer = json.loads((self.folder / "out/study.json").read_text())["answer"]
        self.assertIn("Gain: ", str(answer))
        for paragraph in answer:
            self.assertIn(paragraph, " ".join(text.split()))
        self.assertEqual(self.told(STEADY, "--out", "out"), text)

    def test_a_sweep_shows_its_points_beside_its_csv(self):
        done = self.call("sweep", self.write(STEADY), "--vary", "settings.hz=10,100", "--replicates", 2)
        runs = rows(done.stdout)
        for hz, pair in ("10", runs[:2]), ("100", runs[2:]):
            share = re.search(f"(?m)^{hz} +redis-7.4 +{FIGURE} +{FIGURE}", done.stderr)[2]
            self.near(number(share), sum(float(run["stale_bytes_share"]) for run in pair) / 2, 0.01)
