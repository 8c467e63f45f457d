"""Runs the examples that --help shows."""
import re

from checkout import PAGES, Checkout, blocks
from support import SMALL


class Help(Checkout):
    def test_every_example_runs(self):
        self.shell("redis-cli INFO > before.txt; sleep; redis-cli INFO > after.txt")
        self.call("sweep", self.write(SMALL), "--shard", "1/1", "--out", "shards/1")
        commands = re.findall(r"(?m)^  (\w+)  +[A-Z]", self.call("--help").stdout)
        self.assertGreaterEqual(len(commands), 11)
        # page_commands.py runs the commands of the manual. One that writes nothing need not run again.
        done = {line for page in PAGES for line in "".join(blocks(page, "sh")).splitlines()
                if not re.search(" > |--out", line)}
        for words in [[], *([command] for command in commands)]:
            examples = re.findall(r"(?m)^  (ttlsim.*)", self.call(*words, "--help").stdout)
            self.assertTrue(examples)
            self.shell("\n".join(line for line in examples if line not in done))
