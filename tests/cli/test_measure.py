import os
import signal
from pathlib import Path

from support import SMALL, Case, rows, wait_until

# At this hz two runs differ by about 3% in stale keys, so the tolerances below are five times the noise.
SCENARIO = {"duration": 10, "warmup": 4, "sample_every": "200ms", "settings": {"hz": 30}, "workload": {
    "tokens": {"writes": 1000, "ttl": 2, "value_size": 600}, "kept": {"preload": 5000, "ttl": "1h", "db": 0},
    "pages": {"keys": 2000, "reads": 500, "on_miss": "set", "on_hit": "refresh", "ttl": 2, "db": 1}}}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


class Measure(Case):
    def test_a_real_server_agrees_with_the_model(self):
        done = self.call("measure", self.write(SCENARIO), "--server", "redis-server", "--csv", "--out", "out")
        real, model = rows(done.stdout)
        self.assertEqual((real["policy"], real["keys_examined"]), ("measured", ""))
        self.assertEqual(self.sheet("out/summary.csv"), [real, model])
        for column, share in (("stale_keys_mean", 0.15), ("residency_p50_s", 0.2), ("keys_mean", 0.03),
                              ("used_bytes_mean", 0.05), ("hit_ratio", 0.03), ("requests", 0.01)):
            with self.subTest(column):
                self.near(model[column], real[column], share)

    def start_measuring(self):
        temporary = self.folder / "tmp"
        temporary.mkdir(exist_ok=True)
        process = self.start("measure", self.write(SMALL), "--server", "redis-server",
                             env={**os.environ, "TMPDIR": str(temporary)})
        self.assertIn("playing", process.stderr.readline())
        wait_until(lambda: list(temporary.glob("*/socket")))
        return process, int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), temporary

    def test_the_server_is_stopped_on_every_exit(self):
        for stop in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            process, server, temporary = self.start_measuring()
            process.send_signal(stop)
            self.assertEqual(process.wait(), -stop)
            wait_until(lambda: not is_running(server))
            self.assertEqual(bool(list(temporary.iterdir())), stop == signal.SIGKILL)

    def test_a_server_that_dies_is_reported(self):
        process, server, _ = self.start_measuring()
        os.kill(server, signal.SIGKILL)
        self.assertNotEqual(process.wait(), 0)
        self.assertIn("died of signal 9", process.stderr.read())

    def test_a_rate_that_cannot_be_held_is_reported(self):
        done = self.call("measure", self.write(SMALL), "--server", "redis-server",
                         "--set", "workload.a.reads=5e7", status=1)
        self.assertIn("cannot hold the scenario's rate", done.stderr)

    def test_what_cannot_be_played_is_refused(self):
        measure = ["measure", self.write(SMALL), "--server"]
        self.refused([*measure, "./absent"], "./absent", "No such file")
        self.refused([*measure, "false"], "exit status 1")
        self.refused([*measure, "redis-server", "--set", "settings.lazy=false"], "settings.lazy")
        self.refused([*measure, "redis-server", "--set", "workload.a.key_size=4"], "key_size")
        self.write({"duration": 1, "script": ["0s GET k"]})
        self.refused([*measure, "redis-server"], "script")
