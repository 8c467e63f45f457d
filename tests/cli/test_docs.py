"""Holds the pages of the manual against the product. page_commands.py runs their commands."""
import re

from checkout import PAGES, blocks
from support import ROOT, SMALL, Case


class Contents(Case):
    def test_every_scenario_is_valid(self):
        for page in PAGES:
            for scenario in blocks(page, "json"):
                self.call("check", self.write(scenario))

    def test_the_example_policy_is_the_one_that_is_compiled(self):
        self.assertEqual(blocks(ROOT / "docs/adding-a-policy.md", "cpp"),
                         [(ROOT / "tests/example/full_scan.cpp").read_text()])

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
