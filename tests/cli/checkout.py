"""Runs the commands that a reader would type, in a scratch folder that looks like a checkout."""
import os
import re
import shutil
import subprocess

from support import BINARY, DATA, ROOT, Case, wait_until

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What stands in for a reader's cluster, checkout, server and patience.
STAND_INS = r"""
sbatch() {
  local count=${1#--array=1-}
  shift
  [[ $1 != --wait ]] || shift
  for task in $(seq "$count"); do SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=$count bash "$@"; done
}
cmake() { (cd -P scenarios/.. && command cmake "${@/#build/$TTLSIM_BUILD}"); }
ttlsim() {
  if [[ ${1-} == measure ]]; then python3 -B tests/cli/virtual_clock.py ttlsim "$@"; else command ttlsim "$@"; fi
}
redis-cli() { command redis-cli -s "$PWD/socket" "$@"; }
sleep() { for key in $(seq 2000); do echo "SET k$RANDOM$key v PX $((key * 2))"; done | redis-cli; command sleep 1; }
"""


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


class Checkout(Case):
    def setUp(self):
        super().setUp()
        for name in "scenarios", "tests", ".ci":
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "build").symlink_to(BINARY.parent)
        shutil.copy(DATA / "monitor-redis-7.0.txt.gz", self.folder / "capture.txt.gz")
        server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", "socket", "--save", "",
                                   "--repl-diskless-sync-delay", "0"],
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
