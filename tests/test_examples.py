"""The examples as text. installed.py builds and runs them."""

import re
import unittest

from support import SOURCE

EXAMPLES = SOURCE / "examples"


class Examples(unittest.TestCase):
    def test_a_whole_suite_takes_at_most_35_lines(self):
        self.assertLessEqual(len((EXAMPLES / "sigmoid.cu").read_text().splitlines()), 35)

    def test_each_suite_opens_with_the_command_that_runs_it(self):
        for suite in "sigmoid", "rmsnorm", "gemm", "compact":
            opening = (EXAMPLES / f"{suite}.cu").read_text().split("*/")[0]
            self.assertTrue(re.search(rf"(?m)^ \*   assay run .*{suite}", opening), opening)
