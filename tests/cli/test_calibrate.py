import json
import re

from support import SMALL, Case

COSTS = {"cycle_cost", "bucket_cost", "examine_cost", "delete_cost", "free_cost", "rehash_cost", "scan_call_cost",
         "scan_key_cost", "tick_delay"}


class Calibrate(Case):
    def test_each_cost_is_either_a_setting_or_said_to_be_left_out(self):
        done = self.call("calibrate", "--server", "redis-server", "--keys", 50000, "--rounds", 1)
        costs = json.loads(done.stdout)
        self.assertEqual(set(re.findall(r"(\w+) is left out", done.stderr)), COSTS - set(costs))
        self.assertLessEqual({"delete_cost", "free_cost"}, set(costs))
        for name in costs:
            self.assertRegex(done.stderr, rf"(?m)^{name}( +[\d.]+ [um]s){{4}}$")
        self.summary({**SMALL, "settings": costs, "policies": ["redis-7.0"]})

    def test_a_wrong_call_is_refused(self):
        self.refused(["calibrate"], "--server")
        self.refused(["calibrate", "--server", "false"], "exit status 1")
        for option, value in ("--keys", "12"), ("--keys", "nan"), ("--rounds", "1.5"):
            self.refused(["calibrate", "--server", "redis-server", option, value], option, value)
