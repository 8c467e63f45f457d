import base64
import re
import subprocess
import sys

from support import SCRIPTED, STEADY, FolderTest, summary_rows, texts, titled_rows
from ttlsim_plot.pictures import stale_memory
from ttlsim_plot.study import read_study
from ttlsim_plot.tables import summary_table

RESIDENCIES = ("Median residency", "p90 residency", "p99 residency", "Longest residency")


def cells(row, *titles):
    return [row[title] for title in titles]


class ReportTest(FolderTest):
    def test_a_run_gets_its_pictures_inlined_and_the_folder_stays_ttlsims(self):
        self.simulate(SCRIPTED | {"description": "Three <b>keys</b>"})
        for leftover in ("sweep-line.png", "measured.png.partial"):
            (self.folder / leftover).write_text("old")
        page = self.page()
        self.assertEqual(self.stderr, "")
        self.assertEqual(self.pictures(),
                         {"stale-memory.png", "stale-share.png", "capacity.png", "residency.png", "cpu-vs-waste.png"})
        self.assertEqual(list(self.folder.glob("*.partial")), [])
        inlined = {base64.b64decode(source.removeprefix("data:image/png;base64,"))
                   for source in re.findall(r'(?:src|href)="([^"]*)"', page)}
        self.assertEqual(inlined, {(self.folder / name).read_bytes() for name in self.pictures()})
        self.assertEqual(page.count("<figcaption>"), 5)
        self.assertRegex(page.partition("<figure>")[0], r'</h1>\n<p class="subtitle">.*\n<p class="answer">.*\n$')
        self.assertIn("Three &lt;b&gt;keys&lt;/b&gt;", page)
        lazy, ideal = summary_rows(page)
        self.assertEqual(cells(lazy, *RESIDENCIES), ["> 75 s"] * 4)
        self.assertEqual(cells(ideal, *RESIDENCIES), ["0 s"] * 4)
        self.simulate(STEADY)  # ttlsim would refuse a folder with a foreign file.

    def test_summary_alone_gives_human_units_and_the_climbing_warning(self):
        self.simulate(SCRIPTED)
        self.keep_only("summary.csv")
        self.edit("summary.csv", 0, stale_bytes_mean=1572864, total_cpu_share=0.015,
                  pause_max_ms=25, stale_keys_climbing=1, keys_mean=1234567)
        self.edit("summary.csv", 1, stale_keys_climbing=0)
        page = self.page()
        row = summary_rows(page)[0]
        self.assertEqual(cells(row, "Stale memory", "Keys", "Hit ratio", "Total CPU", "Longest pause"),
                         ["1.5 MiB", "1,234,567", "–", "1.5%", "25 ms"])
        self.assertIn("still climbing at the end under lazy-only.", page)
        self.assertEqual(self.pictures(), {"cpu-vs-waste.png"})

    def test_a_percentile_that_one_replicate_never_reached_is_a_lower_bound(self):
        self.simulate(STEADY, "--replicates", "2", "--policy", "combined")
        self.keep_only("summary.csv")
        self.edit("summary.csv", 0, residency_p99_s=10, residency_max_s=50, residency_max_censored=0)
        self.edit("summary.csv", 1, residency_p99_s="", residency_max_s=70, residency_max_censored=1)
        (row,) = titled_rows(summary_table(read_study(self.folder)))
        self.assertEqual(cells(row, "p99 residency", "Longest residency"), ["> 40 s", "> 60 s"])

    def test_labels_stay_text(self):
        labels = ['a,"b"', "<script>", "$x^$", "_hidden", "=1+1", "007", "NA", "null", "кэш"]
        self.simulate(STEADY | {"policies": [{"policy": "combined", "label": label} for label in labels],
                                "workload": {"<i>": {"writes": 10, "ttl": "2s"}}})
        page = self.page()
        self.assertEqual([row["Policy"] for row in summary_rows(page)], labels)
        self.assertNotRegex(page, "<script|<i>")
        self.assertEqual(texts(self.chart(stale_memory).figure.legends[0].get_texts())[:-1], labels)

    def test_a_label_in_another_script_gets_a_font_that_has_it(self):
        self.simulate(SCRIPTED)
        self.keep_only("summary.csv")
        self.edit("summary.csv", 0, policy="日本語")
        self.page()
        self.assertNotIn("glyphs missing", self.stderr)

    def test_missing_glyphs_are_mentioned_once(self):
        self.simulate(SCRIPTED)
        self.keep_only("summary.csv")
        self.edit("summary.csv", 0, policy="\U0010fffc\U0010fffd")
        self.page()
        self.assertEqual(self.stderr.count("glyphs missing"), 1)

    def test_no_stale_keys(self):
        self.simulate(SCRIPTED | {"script": ["0s SET a value"]})
        row = summary_rows(self.page())[0]
        self.assertEqual(cells(row, "Stale memory", *RESIDENCIES), ["0 B", "–", "–", "–", "–"])
        self.assertEqual(self.stderr, "")

    def test_an_empty_shard_through_the_module(self):
        self.simulate(STEADY, "--vary", "settings.hz=1,2", "--shard", "9/9")
        done = subprocess.run([sys.executable, "-m", "ttlsim_plot", self.folder], capture_output=True,
                              text=True)
        self.assertEqual((done.returncode, done.stdout), (0, f"{self.folder / 'report.html'}\n"))
        self.assertIn("0 of the study's 4 runs", done.stderr)
        self.assertEqual(self.pictures(), set())
