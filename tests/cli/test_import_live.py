"""From a real server's snapshot or sample, through tune, to what the server then does.

`test_import_live.py --report` does the same with twelve times the keys, in about eight minutes.
"""
import heapq
import itertools
import socket
import statistics
import subprocess
import sys
import threading
import time

from redis_server import Server
from support import ROOT, Case, rows, wait_until

SAMPLER = ROOT / "analysis" / "ttlsim-sample"


def shop(stretch):
    """Commands with their times, from a while before time 0. A deadline is the last word, in seconds."""
    def every(gap, commands):
        for number in itertools.count():
            at = number * gap - 40 * stretch
            yield from ((at, words) for words in commands(number, at))

    def session(number):
        return f"session:{number * 0x9E3779B97F4A7C15 % 2**64:016x}"

    def sessions(number, at):
        name = session(number)
        if at + 36 * stretch > 0:
            yield "HSET", name, "user", number, "token", "t" * 40, "agent", "a" * 60
            # Every other session is renewed half way, which for the first of them is in the past.
            yield "PEXPIREAT", name, at + (36 if number % 2 == 0 and at + 12 * stretch < 0 else 24) * stretch

    def renewals(number, at):
        if at >= 0:
            yield "PEXPIREAT", session(2 * number - 4800 * stretch), at + 24 * stretch

    def pages(number, at):
        if at + 5 * stretch > 0:
            yield "SET", f"page:/goods/{number}", "p" * 4000, "PXAT", at + 5 * stretch

    def limiters(number, at):
        if at + 2 * stretch > 0:
            yield "INCR", f"rl:{number}:min"
            yield "PEXPIREAT", f"rl:{number}:min", at + 2 * stretch

    return heapq.merge(every(1 / 400, sessions), every(1 / 200, renewals), every(1 / 600, pages),
                       every(1 / 800, limiters), key=lambda command: command[0])


def play(commands, path, stop):
    start = time.time()
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        batch = [b"CLIENT REPLY OFF\r\n"]
        for at, words in commands:
            if start + at > time.time() or len(batch) > 500:
                connection.sendall(b"".join(batch))
                batch = []
                if stop.wait(0.01 if start + at > time.time() else 0):
                    return
            words = [round(1000 * (start + word)) if isinstance(word, float) else word for word in words]
            batch.append(" ".join(map(str, words)).encode() + b"\r\n")


class AdviceComesTrue(Case):
    stretch = 1

    def setUp(self):
        super().setUp()
        self.server = self.enterContext(Server("--rdbchecksum", "no"))

    def snapshot(self, name):
        """Its instant."""
        (seconds, microseconds), _ = self.server.all([["TIME"], ["BGSAVE"]])
        wait_until(lambda: self.server.info("rdb_bgsave_in_progress") == "0")
        self.write((self.server.folder / "dump.rdb").read_bytes(), name)
        return int(seconds) + int(microseconds) / 1e6

    def stale_bytes(self):
        instants = []
        for number in range(16):
            time.sleep(0.27 * self.stretch)
            instants.append(self.snapshot(f"{number}.rdb"))
        counts = [rows(self.call("inspect", f"{number}.rdb", "--at", at, "--csv").stdout)
                  for number, at in enumerate(instants)]
        return statistics.median(sum(float(family["stale_bytes"]) for family in count) for count in counts)

    def advice(self, *source):
        scenario = self.call("import", *source, "--info", "before.txt", "--info", "after.txt").stdout
        return rows(self.call("tune", "-", "--require", "stale_bytes_share<=0.1", "--fix", "scan_rate", "--csv",
                              input=scenario).stdout)[0]

    def promised_and_real(self):
        stop = threading.Event()
        traffic = threading.Thread(target=play, args=(shop(self.stretch), self.server.folder / "socket", stop))
        traffic.start()
        self.addCleanup(lambda: (stop.set(), traffic.join()))
        for name in "before.txt", "after.txt":
            time.sleep(5 * self.stretch)
            self.write(self.server("INFO"), name)
        self.snapshot("backup.rdb")
        sample = subprocess.run([SAMPLER, "-s", self.server.folder / "socket"], check=True, capture_output=True)
        self.write(sample.stdout, "sample.txt")

        found, real = {}, {}
        for option, path in ("--rdb", "backup.rdb"), ("--sample", "sample.txt"):
            advice = self.advice(option, path)
            settings = advice["settings.hz"], advice["settings.active_expire_effort"]
            if settings not in real:
                self.server("CONFIG", "SET", "hz", settings[0], "active-expire-effort", settings[1])
                time.sleep(3 * self.stretch)
                real[settings] = self.stale_bytes()
            found[option] = settings, float(advice["stale_bytes_mean"]), real[settings]
        return found

    def test_sessions_pages_and_rate_limiters(self):
        for source, (settings, promised, real) in self.promised_and_real().items():
            if self.stretch > 1:
                print(f"{source}: hz and effort {settings}, promised {promised:,.0f} stale bytes, real {real:,.0f}")
            with self.subTest(source):
                self.assertNotEqual(settings, ("10", "1"))
                self.near(promised, real, 0.15)

    def test_the_sampler_survives_any_name_and_writes_nothing(self):
        names = [b"", b"a b", b'q"uote\\', b"new\nline\r", b"\x00\xff\x1b[2J", b"ERROR", b"-n",
                 b"$(x)`y`'", b"t\tab" * 2000]
        self.server.all(["SET", name, "s3cret", "EX", 999] for name in names)
        self.server.all([["SELECT", 3], ["HSET", "h", "f", "s3cret"], ["CONFIG", "SET", "requirepass", "s3cret"]])
        changes = self.server.info("rdb_changes_since_last_save")

        def sample(*options):
            return subprocess.run([SAMPLER, *options, "-s", self.server.folder / "socket"],
                                  capture_output=True, text=True)

        text = "".join(sample("-a", "s3cret").stdout for _ in range(12))
        draws = [line.split(" ", 4) for line in text.splitlines() if not line.startswith("#")]
        self.assertEqual(len({name for *_, name in draws}), len(names) + 1)
        self.assertEqual({(db, kind, int(pttl) > 0) for db, kind, pttl, *_ in draws},
                         {("0", "string", True), ("3", "hash", False)})
        self.assertEqual(self.server.info("rdb_changes_since_last_save"), changes)
        done = self.call("import", "--sample", self.write(text, "sample.txt"),
                         "--info", self.write(self.server("INFO"), "info"))
        self.assertNotRegex(text + done.stdout + done.stderr, "s3cret|\x1b")
        refusal = sample()
        self.assertEqual((refusal.returncode, refusal.stdout), (2, ""))
        self.assertIn("NOAUTH", refusal.stderr)


if __name__ == "__main__" and sys.argv[1:] == ["--report"]:
    AdviceComesTrue.stretch = 12
    AdviceComesTrue("test_sessions_pages_and_rate_limiters").debug()
