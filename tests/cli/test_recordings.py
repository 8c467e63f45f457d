"""The model against recordings of real servers. With --report, prints the table in docs/accuracy.md."""
import subprocess
import sys
import unittest
from collections import defaultdict
from statistics import fmean

from support import BINARY, DATA, ROOT, rows

EXPECTED = [row for row in rows((DATA / "recordings/expected.csv").read_text()) if row["tolerance"]]


def predictions():
    """The mean over replicates, by case, policy and column."""
    found = {}
    for case, policy in dict.fromkeys((row["case"], row["policy"]) for row in EXPECTED):
        allocator = "jemalloc-16" if policy == "redis-7.0" else "jemalloc"  # That one was Debian's build.
        runs = rows(subprocess.run(
            [BINARY, "run", DATA / f"recordings/{case}.json", "--policy", policy, "--csv", "--set",
             f"settings.allocator={allocator}", "--replicates", "2" if case == "burst-1m" else "8"],
            check=True, capture_output=True, text=True).stdout)
        for column in {row["column"] for row in EXPECTED}:
            if all(run[column] for run in runs):
                found[case, policy, column] = fmean(float(run[column]) for run in runs)
    return found


def report(found):
    policies = list(dict.fromkeys(row["policy"] for row in EXPECTED))
    stale, errors = defaultdict(dict), defaultdict(list)
    for row in EXPECTED:
        real, model = float(row["mean"]), found[row["case"], row["policy"], row["column"]]
        errors[row["column"]].append((abs(model - real) / max(real, 100 if "evicted" in row["column"] else 0), row))
        if row["column"] == "stale_keys_mean":
            stale[row["case"]][row["policy"]] = f"{real:,.0f} ({model / real - 1:+.1%})"
    table = [["Case", *policies], ["---"] * (len(policies) + 1)]
    table += [[case, *(cells.get(policy, "") for policy in policies)] for case, cells in stale.items()]
    table += [None, ["Column", "Comparisons", "Median error", "Worst", "Where"], ["---"] * 5]
    for column, pairs in errors.items():
        pairs.sort(key=lambda pair: pair[0])
        worst, row = pairs[-1]
        table.append([f"`{column}`", str(len(pairs)), f"{pairs[len(pairs) // 2][0]:.1%}", f"{worst:.1%}",
                      f"{row['case']}, {row['policy']}"])
    return "".join(f"| {' | '.join(cells)} |\n" if cells else "\n" for cells in table)


class Recordings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.found = predictions()

    def test_every_figure_is_within_its_tolerance(self):
        self.assertEqual(len(EXPECTED), 628)
        for row in EXPECTED:
            key = row["case"], row["policy"], row["column"]
            with self.subTest(key):
                self.assertAlmostEqual(self.found[key], float(row["mean"]), delta=float(row["tolerance"]))

    def test_the_docs_have_a_row_for_every_case(self):
        page = (ROOT / "docs/accuracy.md").read_text()
        for line in filter(None, report(self.found).splitlines()):
            self.assertIn(line[:line.index(" |")], page)


if __name__ == "__main__" and "--report" in sys.argv:
    print(report(predictions()), end="")
