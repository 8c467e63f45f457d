from support import SCRIPTED, STEADY, FolderTest
from ttlsim_plot.study import read_study
from ttlsim_plot.tables import summary_table


class InputTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.simulate(SCRIPTED)
        self.summary = self.folder / "summary.csv"

    def assert_refused(self, *parts, options=()):
        status, out, err = self.plot(*options)
        self.assertEqual((status, out, self.pictures()), (2, "", set()), err)
        for part in parts:
            self.assertIn(part, err)

    def test_no_folder(self):
        self.folder /= "absent"
        self.assert_refused("absent", "no such folder")

    def test_no_summary(self):
        self.summary.unlink()
        self.assert_refused("no summary.csv")
        (self.folder / "runs.journal").touch()
        self.assert_refused("unfinished")

    def test_missing_column(self):
        self.summary.write_text(self.summary.read_text().replace("stale_bytes_mean", "other"))
        self.assert_refused("summary.csv", "stale_bytes_mean is missing")

    def test_cells_that_are_not_figures(self):
        for cell in ("12 kB", "1,5", "nan", "inf", "-3"):
            self.edit("timeseries.csv", 3, stale_bytes=cell)
            self.assert_refused("timeseries.csv, line 5", f"stale_bytes is '{cell}'", "should be a number")

    def test_truncated_row(self):
        self.summary.write_text(self.summary.read_text()[:-20])
        self.assert_refused("summary.csv, line 3", "truncated")

    def test_a_cut_within_the_last_cell_is_noted(self):
        self.summary.write_text(self.summary.read_text()[:-2])
        self.assertIn("cut short", read_study(self.folder).notes[0])

    def test_a_file_that_is_cut_between_rows_is_named(self):
        self.simulate(STEADY | {"workload": {name: {"writes": 50, "ttl": "2s"} for name in "ab"}})
        self.assertNotIn("cut short", self.words())
        for name in "timeseries.csv", "residency.csv", "groups.csv", "summary.csv":
            self.write_rows(name, self.rows(name)[:-1])
            self.assertRegex(self.words(), f"{name}[^<]*cut short")

    def test_a_wrong_metric_or_limit(self):
        for options, part in [(["--metric", "stale_byte_peak"], "did you mean 'stale_bytes_peak'"),
                              (["--metric", "nobody.keys_mean"], "no group 'nobody'"), (["--limit", "30s"], "a size")]:
            self.assert_refused(part, options=options)

    def test_repeated_run(self):
        self.write_rows("summary.csv", self.rows("summary.csv") * 2)
        self.assert_refused("line 4", "'lazy-only' is repeated")

    def test_a_row_of_totals(self):
        self.edit("summary.csv", 1, policy="Total", model="")
        self.assert_refused("line 3", "model is empty for 'Total'")

    def test_semicolons(self):
        self.summary.write_text(self.summary.read_text().replace(",", ";"))
        self.assert_refused("summary.csv", "with commas")

    def test_another_encoding(self):
        self.summary.write_text(self.summary.read_text(), encoding="utf-16")
        self.assert_refused("summary.csv", "UTF-8")

    def test_newer_format(self):
        self.edit_manifest(format_version=2)
        self.assert_refused("study.json", "format_version is 2")

    def test_a_spreadsheets_bom_line_ends_and_empty_rows_change_nothing(self):
        expected = summary_table(read_study(self.folder))
        self.summary.write_bytes(b"\xef\xbb\xbf" + self.summary.read_bytes().replace(b"\n", b"\r\n,,\r\n\n"))
        self.assertEqual(summary_table(read_study(self.folder)), expected)

    def test_a_failed_write_exits_1_and_leaves_no_partial_file(self):
        self.keep_only("summary.csv")
        (self.folder / "report.html").mkdir()
        status, out, err = self.plot()
        self.assertEqual((status, out), (1, ""))
        self.assertIn(f"cannot write {self.folder / 'report.html'}", err)
        self.assertEqual(list(self.folder.glob("*.partial")), [])
