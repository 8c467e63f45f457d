"""Holds the output that the README and the tutorial show against the program, and the simulation against theory.

After a change to a model or a message, `test_tutorial.py --update` rewrites that output.
"""
import math
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from support import BINARY, ROOT, Case

README, TUTORIAL = ROOT / "README.md", ROOT / "docs/how-expiry-works.md"
TOKENS = ROOT / "scenarios/tokens.json"
# Commands, and right after them what they print.
EXAMPLE = re.compile(r"```sh\n([^`]*)```\n\n```text\n([^`]*)```")


def chance_to_stop(share, sample_size=20, repeat_threshold=0.25):
    return sum(math.comb(sample_size, stale) * share**stale * (1 - share)**(sample_size - stale)
               for stale in range(math.floor(sample_size * repeat_threshold) + 1))


def share_in_theory(expiries, hz=10, sample_size=20, repeat_threshold=0.25):
    low, high = 0, 1
    while high - low > 1e-6:
        share = (low + high) / 2
        keeps_up = hz * sample_size * share > expiries * chance_to_stop(share, sample_size, repeat_threshold)
        low, high = (low, share) if keeps_up else (share, high)
    return low


def printed_by(commands):
    """What the last command prints, apart from notes and progress. page_commands.py runs those that draw."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scenarios").symlink_to(ROOT / "scenarios")
        for program, *words in map(shlex.split, commands.splitlines()):
            if program != "ttlsim-plot":
                done = subprocess.run([BINARY if program == "ttlsim" else program, *words], cwd=folder,
                                      capture_output=True, text=True, check=True)
    return done.stdout or done.stderr.split("\n\n")[-1]


def with_true_output(page):
    return EXAMPLE.sub(lambda found: f"```sh\n{found[1]}```\n\n```text\n{printed_by(found[1])}```", page.read_text())


class Pages(Case):
    maxDiff = None

    def test_the_output_that_is_shown_is_what_the_commands_print(self):
        for page in README, TUTORIAL:
            self.assertRegex(page.read_text(), EXAMPLE)
            self.assertEqual(page.read_text(), with_true_output(page), __doc__)

    def test_the_readme_opens_with_the_shipped_scenario_and_its_output(self):
        opening = "\n".join(README.read_text().splitlines()[:60])
        self.assertIn(f"```json\n{TOKENS.read_text()}```", opening)
        self.assertRegex(opening, EXAMPLE)


class Theory(Case):
    def test_the_table_of_settings_agrees_with_the_formula_and_the_simulation(self):
        table = re.findall(r"(?m)^\| `(\w+)=([\d.]+)`[^|]*\| ([\d.]+)% \| ([\d.]+)% \| ([\d,]+) \|",
                           TUTORIAL.read_text())
        self.assertGreaterEqual(len(table), 5)
        for name, value, theory, simulated, examined in table:
            [run] = self.summary(TOKENS, "--policy", "combined", "--set", f"settings.{name}={value}")
            share = share_in_theory(1000, **{name: float(value) if "." in value else int(value)})
            self.near(run["stale_keys_share"], share, 0.01)
            self.assertEqual((theory, simulated), (f"{100 * share:.1f}", f"{100 * float(run['stale_keys_share']):.1f}"))
            self.near(examined.replace(",", ""), float(run["keys_examined"]) / float(run["window_s"]), 0.005)

    def test_the_share_follows_the_rate_of_expiries_and_not_the_ttl(self):
        for writes, ttl, duration in (10, 200, 8000), (100, 20, 1200), (100, 100, 2000), (10_000, 4, 60):
            scenario = {"duration": duration, "warmup": duration / 2, "workload": {"a": {"writes": writes, "ttl": ttl}}}
            [run] = self.summary(scenario, "--policy", "combined")
            self.near(run["stale_keys_share"], share_in_theory(writes), 0.03)


if __name__ == "__main__" and sys.argv[1:] == ["--update"]:
    for path in README, TUTORIAL:
        path.write_text(with_true_output(path))
