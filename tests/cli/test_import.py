import json
import re

from support import DATA, Case, rows

EARLIER, LATER = ((DATA / f"info/steady.redis-7.2.{which}.txt").read_text() for which in "ab")


def changed(dump, **fields):
    for name, value in fields.items():
        dump, count = re.subn(f"(?m)^{name}:.*", f"{name}:{value}", dump)
        assert count == 1, name
    return dump


class Import(Case):
    def command(self, *dumps, conf=None):
        words = ["import"] + (["--conf", self.write(conf, "conf")] if conf else [])
        for number, dump in enumerate(dumps):
            words += ["--info", self.write(dump, f"dump{number}")]
        return words

    def test_real_dumps_give_what_the_server_really_held(self):
        for truth in rows((DATA / "info/truth.csv").read_text()):
            with self.subTest(truth["pair"]):
                dumps = [(DATA / f"info/{truth['pair']}.{which}.txt").read_bytes() for which in "ab"]
                found = self.summary("-", input=self.call(*self.command(*dumps)).stdout)[0]
                self.assertEqual(found["model"], truth["pair"].split(".", 1)[1])
                self.near(found["keys_mean"], truth["keys_mean"], 0.10)
                self.near(found["used_bytes_mean"], truth["used_bytes_mean"], 0.10)
                self.near(found["stale_keys_mean"], truth["stale_keys_mean"], 0.15)

    def test_a_large_server_is_solved_in_miniature_and_written_at_true_size(self):
        dumps = [changed(dump, db0="keys=900000,expires=800000,avg_ttl=165000", used_memory=300_000_000)
                 for dump in (EARLIER, LATER)]
        done = self.call(*self.command(*dumps))
        found = self.summary("-", "--policy", "redis-7.2", input=done.stdout)[0]
        self.near(found["keys_mean"], 900_000, 0.02)
        self.near(found["used_bytes_mean"], 299_000_000, 0.02)
        self.near(found["stale_keys_mean"], re.search(r"not shown +([\d,]+)", done.stderr)[1].replace(",", ""), 0.05)

    def test_dumps_as_people_have_them(self):
        clean = self.call(*self.command(EARLIER, LATER)).stdout
        for pair in [(LATER, EARLIER), ("\ufeff$4050\n" + EARLIER, LATER.replace("\n", "\r\n")),
                     ("10.0.0.1:6379> INFO\n" + EARLIER + "10.0.0.1:6379> ", "me@host:~$ redis-cli info\n" + LATER),
                     [re.sub(r"(?s)# Persistence.*# Stats", "", dump) for dump in (EARLIER, LATER)]]:
            self.assertEqual(self.call(*self.command(*pair)).stdout, clean)

    def test_one_dump_uses_averages_since_start_up(self):
        self.assertIn("since start-up", self.call(*self.command(LATER)).stderr)

    def test_gives_no_verdict_that_the_servers_own_estimate_refutes(self):
        report = self.call(*self.command(changed(LATER, uptime_in_seconds=86400))).stderr
        self.assertIn("it disagrees", report)
        self.assertNotIn("not this server's memory problem", " ".join(report.split()))

    def test_configurations_in_every_form_and_no_secret(self):
        for conf in ['requirepass s3cret\ninclude /s3cret.conf\nactive-expire-effort 2\nACTIVE-EXPIRE-EFFORT "4"\r\n',
                     "requirepass\ns3cret\nlogfile\n\nactive-expire-effort\n4\n",
                     ' 1) "masterauth"\n 2) "s3cret"\n 3) "active-expire-effort"\n 4) "4"\n',
                     '1# "active-expire-effort" => "4"\n']:
            dumps = [changed(dump, config_file="/s3cret/redis.conf") for dump in (EARLIER, LATER)]
            done = self.call(*self.command(*dumps, conf=conf))
            self.assertEqual(json.loads(done.stdout)["settings"]["active_expire_effort"], 4)
            self.assertNotIn("s3cret", done.stdout + done.stderr)
            self.assertEqual("is an include" in done.stderr, "include" in conf)

    def test_says_when_there_is_nothing_to_solve_for(self):
        no_ttls = "keys=5,expires=0,avg_ttl=0"
        for dumps, fragment in [
                ([EARLIER, changed(LATER, role="slave")], "replica"),
                ([changed(LATER, db0=no_ttls)], "no key has a TTL"),
                ([changed(LATER, expired_keys=0)], "no expiry rate"),
                ([EARLIER, changed(LATER, run_id="f" * 40)], "restart"),
                ([EARLIER, changed(LATER, redis_version="7.0.1")], "two different servers"),
                ([LATER, LATER], "no time passed"), ([EARLIER + LATER], "a file of its own"),
                ([LATER[:LATER.index("db0:") + 20]], "db0"), (["hello"], "redis_version")]:
            with self.subTest(fragment):
                self.refused(self.command(*dumps), "dump", fragment)

    def test_says_that_cluster_mode_is_not_covered_from_74(self):
        for version, warned in ("7.2.4", False), ("7.4.1", True):
            done = self.call(*self.command(changed(LATER, cluster_enabled=1, redis_version=version)))
            self.assertEqual("cluster mode" in done.stderr, warned)
