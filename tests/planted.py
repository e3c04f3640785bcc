"""What must be said of each planted fault, on any device. See plugins/planted.h."""

import re
import shlex
import subprocess
from collections import namedtuple

from support import Case

Failure = namedtuple("Failure", "name message replay")

WORDS = "expected 0x[0-9a-f]{8}, got 0x[0-9a-f]{8}"
LAST = rf"wrong: out\[149\]: {WORDS}; 1 of 150 wrong"
FIRST = rf"wrong: out\[0\]: {WORDS}; \d+ of 150 wrong"

# The whole message, for each variant whose fault leaves the worker alive.
WRONG = {
    "last-bit": LAST,
    "dropped-tail": rf"wrong: out\[144\]: {WORDS}; 6 of 150 wrong, never written",
    "odd-address": LAST,
    "writes-before": "wrong: wrote 4 bytes before the start of out",
    "writes-past": "wrong: wrote 4 bytes past the end of out",
    "uses-past": LAST + "; .*it reads past the input",
    "changes-input": r"wrong: changed an input: in\[149\]: expected 0x.., got 0x..; 1 of 150 wrong",
    "not-zeroed": FIRST + "; .*they are not zeroed",
    "one-in-ten": LAST + r"; wrong in only \d+ of \d+ calls: a race.*",
    "keeps-answer": FIRST
    + "; .*an answer kept from an earlier call; on another input, that of draw=\\d+",
}
PAST_FENCE = " only where an unmapped page follows the input: it reads past the input"


def smallest(variant):
    return f"planted.{variant}.size=150" + (".misalign=1" if variant == "odd-address" else "")


def failures_in(output):
    """The failures that `assay check` printed."""
    found = re.findall(r"^FAILED (\S+)\n  (.*)\n  replay: (.*)$", output, re.MULTILINE)
    return [Failure(*each) for each in found]


class Planted(Case):
    """Each method is one command for many faults, since a process on a GPU is slow to start."""

    plugin = None

    def planted(self, command, *args, code):
        return self.assay(command, "--plugin", self.plugin, *args, code=code)

    def assert_diagnoses(self, done, diagnoses):
        """Each variant failed in one way only, at its smallest case. Returns the failures."""
        failures = failures_in(done.stdout)
        whole = f"\n{done.stdout}{done.stderr}"
        for variant, pattern in diagnoses.items():
            with self.subTest(variant):
                own = [each for each in failures if each.name.split(".")[1] == variant]
                self.assertEqual([each.name for each in own], [smallest(variant)], whole)
                self.assertRegex(own[0].message, f"^{pattern}$", whole)
        return failures

    def assert_hunted(self, diagnoses, *args):
        done = self.planted("check", "--variant", ",".join([*diagnoses, "right"]), *args, code=1)
        self.assertNotIn("planted.right.size", done.stdout.partition("FAILED planted")[2])
        return done, self.assert_diagnoses(done, diagnoses)

    def assert_replays(self, failure, diagnoses):
        done = subprocess.run(
            shlex.split(failure.replay), capture_output=True, text=True, check=False, timeout=300
        )
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        variant = failure.name.split(".")[1]
        self.assert_diagnoses(done, {variant: diagnoses[variant]})

    def assert_untimed(self, diagnoses, *args):
        """`run` gives those cases no time, and goes on to time a right one."""
        names = [smallest(variant) for variant in diagnoses]
        done = self.planted("run", *names, smallest("right"), "-o", "r.json", *args, code=1)
        report = self.load("r.json")
        whole = f"\n{done.stdout}{done.stderr}"
        self.assertTrue(report["complete"], whole)
        timed = {row["variant"] for row in report["benchmarks"]}
        self.assertEqual(timed, {"reference", "right"}, whole)
        rows = {row["name"]: row for row in report["failures"]}
        self.assertCountEqual(rows, names, whole)
        for variant, pattern in diagnoses.items():
            with self.subTest(variant):
                row = rows[smallest(variant)]
                self.assertCountEqual(row, ["name", "kind", "message", "replay"])
                self.assertRegex(f"{row['kind']}: {row['message']}", f"^{pattern}$", whole)
                self.assertIn(row["replay"], done.stdout)

    def assert_right(self, *variants):
        """Returns the row that `run` gave each variant."""
        names = [smallest(variant) for variant in variants]
        checked = self.planted("check", *names, code=0)
        self.assertIn(f"\n{len(names)} cases right, 0 failed, 0 skipped", checked.stdout)
        timed = self.planted("run", *names, "-o", "r.json", code=0)
        self.assertNotIn("chatter", checked.stdout + timed.stdout)
        self.assertIn("chatter", timed.stderr)
        rows = {row["variant"]: row for row in self.load("r.json")["benchmarks"]}
        self.assertCountEqual(rows, ["reference", *variants], timed.stdout)
        return rows
