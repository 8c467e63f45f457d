import json
import re

from support import DATA, Case, rows

EARLIER, LATER = ((DATA / f"info/steady.redis-7.2.{which}.txt").read_text() for which in "ab")


def changed(dump, **fields):
    for name, value in fields.items():
        dump, count = re.subn(f"(?m)^{name}:.*", f"{name}:{value}", dump)
        assert count == 1, name
    return dump


def as_json(dump):
    """As redis-py gives it."""
    def typed(text):
        if "=" in text:
            return {name: typed(value) for name, _, value in (part.partition("=") for part in text.split(","))}
        return json.loads(text) if re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", text) else text
    return json.dumps({name: typed(value) for name, value in re.findall(r"(?m)^(\w+):(.*)$", dump)}, indent=1)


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

    def test_a_large_server_is_solved_in_miniature_and_written_at_full_size(self):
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
                     [re.sub(r"(?m)^", "> > ", dump) for dump in (EARLIER, LATER)], map(as_json, (EARLIER, LATER)),
                     [re.sub(r"(?s)# Persistence.*# Stats", "", dump) for dump in (EARLIER, LATER)]]:
            self.assertEqual(self.call(*self.command(*pair)).stdout, clean)

    def test_one_dump_uses_averages_since_start_up(self):
        self.assertIn("since start-up", self.call(*self.command(LATER)).stderr)

    def test_gives_no_verdict_that_the_servers_own_estimate_refutes(self):
        report = self.call(*self.command(changed(LATER, uptime_in_seconds=86400))).stderr
        self.assertIn("INFO alone cannot tell", report)
        self.assertNotIn("not this server's memory problem", " ".join(report.split()))

    def test_configurations_in_every_form_and_no_secret(self):
        for conf in ['requirepass s3cret\ninclude /s3cret.conf\nactive-expire-effort 2\nACTIVE-EXPIRE-EFFORT "4"\r\n',
                     "requirepass\ns3cret\nlogfile\n\nactive-expire-effort\n4\n",
                     ' 1) "masterauth"\n 2) "s3cret"\n 3) "active-expire-effort"\n 4) "4"\n',
                     '1# "active-expire-effort" => "4"\n', '{"requirepass":"s3cret","active-expire-effort":"4"}',
                     '["requirepass", "s3cret", "active-expire-effort", 4]', "name,value\nactive-expire-effort,4\n",
                     '"hz";"10";"active-expire-effort";"4";', '```json\n{"active-expire-effort": 4}\n```',
                     '"requirepass","s3cret\\",","logfile","","active-expire-effort","4"\n',
                     '{"Parameters": [{"ParameterName": "active-expire-effort", "ParameterValue": "4"}]}',
                     '{"Parameters": [{"Name": "hz"}, {"Name": "active-expire-effort", "Value": "4"}]}',
                     "redis-server --requirepass s3cret \\\n --active-expire-effort 4  # --active-expire-effort 5",
                     "args:\n  - --active-expire-effort\n  - '4'\n", 'command: ["valkey", "--active-expire-effort=4"]']:
            dumps = [changed(dump, config_file="/s3cret/redis.conf") for dump in (EARLIER, LATER)]
            done = self.call(*self.command(*dumps, conf=conf))
            self.assertEqual(json.loads(done.stdout)["settings"]["active_expire_effort"], 4)
            self.assertNotIn("s3cret", done.stdout + done.stderr)
            self.assertEqual("is an include" in done.stderr, "include" in conf)

    def test_a_setting_that_is_given_twice_gets_a_note_only_if_the_values_differ(self):
        report = self.call(*self.command(LATER, conf="hz 10\nhz 10\nlfu-log-factor 3\nlfu-log-factor 7\n")).stderr
        self.assertEqual(re.findall(r"line (\d): (\S+) is given again", report), [("4", "lfu-log-factor")])

    def test_an_error_that_was_saved_as_a_file_is_refused(self):
        for reply in ["NOAUTH Authentication required.\n", "(error) NOPERM this user has no permissions\r\n", "\n",
                      "-ERR unknown command 'AUTH', with args beginning with: 's3cret'",
                      "\nAn error occurred (AccessDenied) when calling DescribeParameters"]:
            for dump, conf in (LATER, reply), (reply, None):
                done = self.call(*self.command(dump, conf=conf), status=2)
                self.assertRegex(done.stderr, "holds an error message|is empty")
                self.assertNotIn("s3cret", done.stderr)

    def test_the_encoding_limits_by_either_name_and_lazy_freeing(self):
        conf = "hash-max-ziplist-value 1kb\nlist-max-listpack-size -3\nlazyfree-lazy-expire YES\n"
        settings = json.loads(self.call(*self.command(LATER, conf=conf)).stdout)["settings"]
        self.assertEqual([settings[name] for name in ("hash_max_listpack_value", "list_max_listpack_size",
                                                      "lazyfree_lazy_expire")], [1024, -3, True])
        self.refused(self.command(LATER, conf='{"requirepass": "s3cret", "hz'), "cut or broken")

    def test_says_when_there_is_nothing_to_solve_for(self):
        no_ttls = "keys=5,expires=0,avg_ttl=0"
        for dumps, fragment in [
                ([EARLIER, changed(LATER, role="slave")], "replica"),
                ([changed(LATER, redis_mode="sentinel")], "Sentinel"),
                ([changed(LATER, db0=no_ttls)], "no key has a TTL"),
                ([changed(LATER, expired_keys=0)], "no expiry rate"),
                ([EARLIER, changed(LATER, run_id="f" * 40)], "restart"),
                ([EARLIER, changed(LATER, redis_version="7.0.1")], "two different servers"),
                ([LATER, LATER], "no time passed"), ([EARLIER + LATER], "a file of its own"),
                ([LATER[:LATER.index("db0:") + 20]], "db0"), (["hello"], "redis_version")]:
            with self.subTest(fragment):
                self.refused(self.command(*dumps), "dump", fragment)

    def test_knows_a_node_a_look_alike_field_ttls_and_dynamic_hz(self):
        dump = changed(LATER, cluster_enabled=1, connected_clients=3500, hz=20, redis_version="7.4.1\nmvcc_depth:0",
                       db0="keys=9000,expires=9000,avg_ttl=2000,subexpiry=700")
        done = self.call(*self.command(dump))
        settings = json.loads(done.stdout)["settings"]
        self.assertEqual((settings["cluster_slots"], settings["clients"], settings.get("hz", 10)), (5461, 3500, 10))
        for fragment in "KeyDB", "700 hashes have fields", "from 10 to 20":
            self.assertIn(fragment, done.stderr)

    def test_overhead_is_named_and_is_not_taken_for_keys(self):
        def inflated(dump):
            return re.sub(r"(?m)^(used_memory|used_memory_overhead):(\d+)", lambda m: f"{m[1]}:{int(m[2]) + 2e8}", dump)
        done = self.call(*self.command(inflated(EARLIER), inflated(LATER)))
        self.assertRegex(done.stderr, "does not itemise +191 MiB")
        self.near(self.summary("-", input=done.stdout)[0]["used_bytes_mean"], 16_654_884, 0.05)

    def test_the_range_holds_the_truth_and_mixed_ttls_get_no_all_clear(self):
        def stale_range(*dumps):
            report = " ".join(self.call(*self.command(*dumps)).stderr.split())
            self.assertNotIn("not this server's memory problem", report)
            self.assertIn("--rdb", report)
            ends = re.search(r"Between ([\d.]+) (.)iB and ([\d.]+) (.)iB", report).groups()
            return [float(figure) * 1024 ** " KM".index(unit) for figure, unit in (ends[:2], ends[2:])]

        least, most = stale_range(EARLIER, LATER)
        self.assertTrue(least < 8767 * 320 < most < 1.4 * least)
        # This server held 9.9 MB of stale keys, most of them large pages.
        least, most = stale_range(*((DATA / f"info/shop.redis-7.4.{which}.txt").read_text() for which in "ab"))
        self.assertTrue(least < 9_863_356 < most)
