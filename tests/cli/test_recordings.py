"""The model against recordings of real servers.

Each folder of recordings has an expected.csv, and its scenarios beside that or in scenarios/.
--report prints the tables of docs/accuracy.md, or only the rows of the subfolders that are named after it.
--update writes the tables into that page.
"""
import re
import subprocess
import sys
import unittest
from collections import defaultdict
from statistics import fmean, median

from support import BINARY, DATA, ROOT, rows

MAIN = DATA / "recordings"
EXPECTED = {path.parent: [row for row in rows(path.read_text()) if row["tolerance"]]
            for path in [MAIN / "expected.csv", *sorted(MAIN.glob("*/expected.csv"))]}
PAGE = ROOT / "docs/accuracy.md"
ERRORS = ["Column", "Comparisons", "Median error", "Worst", "Where"]
# Sending notifications took the recorded server 8 us a key, so its cycles ran out of time and fast ones raised
# the estimate. The model misses this figure at its default costs, and must meet it at that one.
KNOWN_MISS = ("cluster-tags", "redis-7.4", "expired_stale_perc")
# These have the longest runs, so they get the fewest replicates.
HEAVY = ("burst-", "wait-", "fields-fast", "fields-many")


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


def tables(found):
    policies = list(dict.fromkeys(row["policy"] for row in found[MAIN]))
    stale = defaultdict(dict)
    for row in found[MAIN]:
        if row["column"] == "stale_keys_mean":
            real = float(row["mean"])
            stale[row["case"]][row["policy"]] = f"{real:,.0f} ({row['model'] / real - 1:+.1%})"
    return [
        markdown(["Case", *policies],
                 ([case, *(cells.get(policy, "") for policy in policies)] for case, cells in stale.items())),
        markdown(ERRORS, errors_by_column(found[MAIN])),
        folders_table(found)]


def updated_page(found):
    page = PAGE.read_text()
    for table in tables(found):
        head = re.escape(table[:table.index("\n") + 1])
        page, places = re.subn(rf"(?m)^{head}(\|.*\n)*", lambda _: table, page)
        assert places == 1, f"{PAGE.name} should have one table that starts {table.splitlines()[0]}"
    return page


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

    def test_the_docs_give_todays_figures(self):
        self.maxDiff = None
        self.assertEqual(PAGE.read_text(), updated_page(self.found), "run test_recordings.py --update")


if __name__ == "__main__":
    named = [MAIN / name for name in sys.argv[2:]]
    results = {folder: compare(folder) for folder in named or EXPECTED}
    if sys.argv[1:] == ["--update"]:
        PAGE.write_text(updated_page(results))
    else:
        print(folders_table(results) if named else "\n".join(tables(results)), end="")
