"""The model against recordings of real servers. With --report, prints the tables in docs/accuracy.md.

Each folder of recordings has an expected.csv, and its scenarios beside that or in scenarios/. Names of subfolders
after --report give their rows alone.
"""
import subprocess
import sys
import unittest
from collections import defaultdict
from statistics import fmean, median

from support import BINARY, DATA, ROOT, rows

MAIN = DATA / "recordings"
EXPECTED = {path.parent: [row for row in rows(path.read_text()) if row["tolerance"]]
            for path in [MAIN / "expected.csv", *sorted(MAIN.glob("*/expected.csv"))]}
ERRORS = ["Column", "Comparisons", "Median error", "Worst", "Where"]
# Sending notifications took the recorded server 8 us a key, so its cycles ran out of time and fast ones raised
# the estimate. The model misses this figure at its default costs, and must meet it at that one.
KNOWN_MISS = ("cluster-tags", "redis-7.4", "expired_stale_perc")
HEAVY = ("burst-", "wait-")


def replicates(folder, case):
    return 2 if case.startswith(HEAVY) else 8 if folder == MAIN else 4


def simulate(folder, case, policy, *words):
    allocator = "jemalloc-16" if policy == "redis-7.0" else "jemalloc"  # That one was Debian's build.
    scenario = (folder if folder == MAIN else folder / "scenarios") / f"{case}.json"
    return rows(subprocess.run(
        [BINARY, "run", scenario, "--policy", policy, "--csv", "--set", f"settings.allocator={allocator}",
         "--replicates", str(replicates(folder, case)), *words], check=True, capture_output=True, text=True).stdout)


def compare(folder):
    """The folder's rows, each with the model's mean over replicates."""
    pairs = dict.fromkeys((row["case"], row["policy"]) for row in EXPECTED[folder])
    runs = {pair: simulate(folder, *pair) for pair in pairs}
    return [row | {"model": fmean(float(run[row["column"]]) for run in runs[row["case"], row["policy"]])}
            for row in EXPECTED[folder]]


def error(row):
    real = float(row["mean"])
    return abs(row["model"] - real) / (max(real, 100 if "evicted" in row["column"] else 0) or 1)


def errors_by_column(compared):
    columns = defaultdict(list)
    for row in compared:
        columns[row["column"]].append(row)
    for column, found in columns.items():
        worst = max(found, key=error)
        yield [f"`{column}`", str(len(found)), f"{median(map(error, found)):.1%}", f"{error(worst):.1%}",
               f"{worst['case']}, {worst['policy']}"]


def markdown(head, body):
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [head, ["---"] * len(head), *body])


def folders_table(found):
    return markdown(["Folder", *ERRORS], ([folder.name, *cells] for folder, compared in found.items()
                                          if folder != MAIN for cells in errors_by_column(compared)))


def report(found):
    policies = list(dict.fromkeys(row["policy"] for row in found[MAIN]))
    stale = defaultdict(dict)
    for row in found[MAIN]:
        if row["column"] == "stale_keys_mean":
            real = float(row["mean"])
            stale[row["case"]][row["policy"]] = f"{real:,.0f} ({row['model'] / real - 1:+.1%})"
    return "\n".join([
        markdown(["Case", *policies],
                 ([case, *(cells.get(policy, "") for policy in policies)] for case, cells in stale.items())),
        markdown(ERRORS, errors_by_column(found[MAIN])),
        folders_table(found)])


class Recordings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.found = {folder: compare(folder) for folder in EXPECTED}

    def test_every_figure_is_within_its_tolerance(self):
        self.assertEqual(len(self.found[MAIN]), 628)
        for folder, compared in self.found.items():
            for row in compared:
                name, model = (row["case"], row["policy"], row["column"]), row["model"]
                if name == KNOWN_MISS:
                    runs = simulate(folder, *name[:2], "--set", "settings.delete_cost=8us")
                    model = fmean(float(run[row["column"]]) for run in runs)
                with self.subTest(name):
                    self.assertAlmostEqual(model, float(row["mean"]), delta=float(row["tolerance"]))

    def test_every_scenario_is_compared(self):
        self.assertEqual({path.stem for path in MAIN.rglob("*.json")},
                         {row["case"] for compared in self.found.values() for row in compared})

    def test_the_docs_have_a_row_for_every_case_and_folder(self):
        page = (ROOT / "docs/accuracy.md").read_text()
        for line in filter(None, report(self.found).splitlines()):
            self.assertIn(line[:line.index(" |")], page)


if __name__ == "__main__" and "--report" in sys.argv:
    named = [MAIN / name for name in sys.argv[2:]]
    print(folders_table({folder: compare(folder) for folder in named}) if named else
          report({folder: compare(folder) for folder in EXPECTED}), end="")
