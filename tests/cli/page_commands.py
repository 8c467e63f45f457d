"""Runs the shell blocks of the page that PAGE names, in order, in a folder of their own."""
import os
import re
from pathlib import Path

from checkout import Checkout, blocks

# The test command cannot run itself, and CI is what calls it.
CALLERS = re.compile(r"(?m)^(tests/run\.sh|\.ci/run)\b.*")


class Commands(Checkout):
    def test_every_command_succeeds(self):
        page = Path(os.environ["PAGE"])
        commands = "".join(blocks(page, "sh"))
        self.assertTrue(commands)
        printed = self.shell(CALLERS.sub("", commands))
        if page.name == "README.md":
            self.assertRegex(printed, r"twitter-cluster4/report\.html\n")
