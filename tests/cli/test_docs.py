"""Runs the shell blocks of each page in order, in a scratch folder that looks like a checkout."""
import os
import re
import shutil
import subprocess

from support import BINARY, DATA, ROOT, SMALL, Case, wait_until

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The test command cannot run itself, and CI is what calls it.
CALLERS = re.compile(r"(?m)^(tests/run\.sh|\.ci/run)\b.*")
# What stands in for a reader's cluster, checkout, server and patience.
STAND_INS = r"""
sbatch() {
  local count=${1#--array=1-}
  shift
  [[ $1 != --wait ]] || shift
  for task in $(seq "$count"); do SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=$count bash "$@"; done
}
cmake() { (cd -P scenarios/.. && command cmake "${@/#build/$TTLSIM_BUILD}"); }
redis-cli() { command redis-cli -s "$PWD/socket" "$@"; }
sleep() { for key in $(seq 2000); do echo "SET k$RANDOM$key v PX $((key * 2))"; done | redis-cli; command sleep 1; }
"""


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


class Docs(Case):
    def setUp(self):
        super().setUp()
        for name in "scenarios", "tests", ".ci":
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "build").symlink_to(BINARY.parent)
        shutil.copy(DATA / "monitor-redis-7.0.txt.gz", self.folder / "capture.txt.gz")
        server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", "socket", "--save", ""],
                                  cwd=self.folder, stdout=subprocess.DEVNULL)
        self.addCleanup(lambda: (server.kill(), server.wait()))
        wait_until((self.folder / "socket").exists)
        self.shell("redis-cli SET session v EX 999")

    def shell(self, script):
        environment = {**os.environ, "PATH": f"{BINARY.parent}:/usr/bin:/bin", "HOME": str(self.folder),
                       "TTLSIM_BUILD": str(BINARY.parent), "TTLSIM_RESULTS": "results"}
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", STAND_INS + script], cwd=self.folder,
                              env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        return done.stdout

    def test_every_command_runs(self):
        for page in PAGES:
            with self.subTest(page.name):
                printed = self.shell(CALLERS.sub("", "".join(blocks(page, "sh"))))
                if page.name == "README.md":
                    self.assertRegex(printed, r"twitter-cluster4/report\.html\n")
                shutil.rmtree(self.folder / "results", ignore_errors=True)

    def test_every_example_in_the_help_runs(self):
        self.shell("redis-cli INFO > before.txt; sleep; redis-cli INFO > after.txt")
        self.call("sweep", self.write(SMALL), "--shard", "1/1", "--out", "shards/1")
        commands = re.findall(r"(?m)^  (\w+)  +[A-Z]", self.call("--help").stdout)
        self.assertEqual(len(commands), 11)
        for words in [[], *([command] for command in commands)]:
            examples = re.findall(r"(?m)^  (ttlsim.*)", self.call(*words, "--help").stdout)
            self.assertTrue(examples)
            self.shell("\n".join(examples))

    def test_every_scenario_is_valid(self):
        for page in PAGES:
            for scenario in blocks(page, "json"):
                self.call("check", self.write(scenario))

    def test_the_example_policy_is_the_one_that_is_compiled(self):
        self.assertEqual(blocks(ROOT / "docs/adding-a-policy.md", "cpp"),
                         [(ROOT / "tests/example/full_sweep.cpp").read_text()])

    def test_every_column_field_and_setting_is_documented(self):
        self.call("run", self.write(SMALL), "--out", "out")
        text = "".join(page.read_text() for page in PAGES)
        names = {name for sheet in (self.folder / "out").glob("*.csv") for name in self.sheet(sheet)[0]}
        names |= set(re.findall(r'"(\w+)": \{\n +"(?:anyOf|type|enum)"', self.call("schema").stdout))
        forms = re.findall(r'#/definitions/(\w+)', self.call("schema").stdout)
        missing = [name for name in names - {*forms, "items", "additionalProperties"}
                   if not re.search(f'[`"]{name}[`"]', text)]
        self.assertEqual(missing, [])

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\(([^)#: ]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
