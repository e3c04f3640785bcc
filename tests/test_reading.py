"""Reports as other tools leave them, and as other tools read them."""

import copy
import gzip
import json
import os
import random
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import stored
import support
from stored import LONG, OTHER, failing, report, scaled

KEPT = support.SOURCE / "tests/format-1.json"
COMPARE_PY = Path("/usr/share/benchmark/compare.py")


class Reading(stored.Case):
    def unreadable(self, content, saying):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        (self.folder / "bad.json").write_bytes(content)
        self.refused("report", "bad.json", saying=saying)
        self.refused("compare", KEPT, "bad.json", saying="'bad.json'")

    def test_format_1_is_read_for_good(self):
        kept = json.loads(KEPT.read_text())
        records = stored.records(self.assay("report", KEPT, "--format", "csv").stdout)
        self.assertEqual(
            [
                (record["name"], float(record["real_time"]))
                for record in records
                if record["real_time"]
            ],
            [(row["name"], row["real_time"]) for row in kept["benchmarks"]],
        )
        self.assertEqual(
            set(stored.verdicts(self.assay("compare", KEPT, KEPT).stdout).values()), {"same"}
        )

    def test_a_rewritten_report_reads_the_same(self):
        made = report(labels={"z": "é", "a": "1"})
        floats = json.loads(json.dumps(made), parse_int=float)
        forms = [
            json.dumps(made, sort_keys=True, indent="\t"),
            "\ufeff"
            + json.dumps(made, indent=2, ensure_ascii=False).replace("\n", "\r\n")
            + "\r\n",
            json.dumps({"unknown": [{}], **floats}, separators=(",", ":")),
        ]
        self.store("plain.json", made)
        for form in forms:
            (self.folder / "other.json").write_bytes(form.encode())
            self.assertEqual(
                *(
                    self.assay("report", name, "--format", "html").stdout
                    for name in ["plain.json", "other.json"]
                )
            )
            self.assertNotIn("Changed", self.assay("compare", "plain.json", "other.json").stdout)

    def test_names_the_file_and_the_cause(self):
        text = json.dumps(report())
        self.unreadable(b"", "it is empty")
        self.unreadable(text.encode("utf-16"), "UTF-16")
        self.unreadable(text.encode("utf-16-le"), "UTF-16")
        self.unreadable(gzip.compress(text.encode()), "gzip")
        self.unreadable(b"name,real_time\n", "not valid JSON")
        self.unreadable((text + text).encode(), "not valid JSON")
        self.unreadable({"context": {}, "benchmarks": []}, "not an assay report")
        self.unreadable([], "not an assay report")
        self.unreadable({"format": 2}, "format 2")
        self.unreadable(b"[" * 100000, "deeper than the limit")
        self.refused("report", "none.json", saying="No such file")
        self.refused("accept", ".", saying="Is a directory")

    def test_every_truncation_is_called_one(self):
        text = json.dumps(
            {**report({LONG: 1.5e3}, labels={"é": "é"}), "x": [None, -1e-7]}, ensure_ascii=False
        ).encode()
        for length in [*range(1, 40), *range(40, len(text), 7), *range(len(text) - 18, len(text))]:
            (self.folder / "cut.json").write_bytes(text[:length])
            self.refused("report", "cut.json", saying="truncated")

    def test_refuses_a_file_past_the_size_limit(self):
        with open(self.folder / "huge.json", "wb") as huge:
            huge.truncate(300 << 20)
        self.refused("report", "huge.json", saying="256 MiB")

    def test_refuses_rows_that_cannot_be_trusted(self):
        for field, value in [
            ("real_time", None),
            ("real_time", -1),
            ("real_time", "1"),
            ("real_time", 1e300),
            ("time_unit", "ms"),
            ("name", ""),
            ("role", "judge"),
            ("samples", ["x"]),
        ]:
            made = report()
            made["benchmarks"][1][field] = value
            self.unreadable(made, f"benchmarks[1]: '{field}'")
        self.unreadable({**report(), "benchmarks": 2 * report()["benchmarks"]}, "twice")
        self.unreadable({**report(), "failures": [{"name": LONG}]}, "which failed")
        self.unreadable({**report(), "complete": "false"}, "'complete'")

    def test_google_benchmark_compares_two_real_reports(self):
        if not COMPARE_PY.exists():
            self.skipTest("no compare.py (Debian: libbenchmark-tools)")
        for name in ["a.json", "b.json"]:
            self.assay("run", "hash32", "-p", "size=0,64Ki", "-o", name)
        subprocess.run(
            [
                "/usr/bin/python3",
                "-B",
                COMPARE_PY,
                "-d",
                "diff.json",
                "benchmarks",
                "a.json",
                "b.json",
            ],
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        theirs = {row["name"]: row["measurements"][0] for row in self.load("diff.json")}
        for a, b in zip(self.load("a.json")["benchmarks"], self.load("b.json")["benchmarks"]):
            self.assertAlmostEqual(theirs[a["name"]]["time"], b["real_time"] / a["real_time"] - 1)


ODD_VALUES = [
    None,
    True,
    0,
    -1,
    0.5,
    1e-320,
    1e24,
    1e308,
    2**63 - 1,
    "",
    "cpu",
    "peer",
    "*",
    [],
    [[]],
    [1, "x"],
    {},
    {"a": {}},
]
ODD_PIECES = [
    ".",
    "..",
    "=",
    "*",
    "[",
    "\\",
    "%s%n",
    "<b>",
    '"',
    "|",
    "\n",
    "\x1b[2J",
    "\uffff",
    "é",
    "size=",
    "9" * 400,
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)) and key != "samples":
            yield from places(value[key])


def mutate(made, draw):
    for _ in range(draw.randint(1, 3)):
        holder, key = draw.choice(list(places(made)))
        if draw.random() < 0.3 and isinstance(made.get("benchmarks"), list):
            holder, key = draw.choice(
                [place for place in places(made) if place[1] == "name"] or [(holder, key)]
            )
        old = holder[key]
        if isinstance(old, str) and draw.random() < 0.8:
            at = draw.randint(0, len(old))
            holder[key] = old[:at] + draw.choice(ODD_PIECES) + old[at + draw.randint(0, 30) :]
        elif draw.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(draw.choice(ODD_VALUES))
    text = bytearray(json.dumps(made).encode())
    if draw.random() < 0.1:
        text[draw.randrange(len(text))] = draw.randrange(256)
    return text


class Mutants(stored.Case):
    """Whatever is done to a report, it is refused in one line or every reader copes with it.
    ASSAY_SEED and ASSAY_MUTANTS set another hunt."""

    def attempt(self, *args):
        done = subprocess.run(
            [support.ASSAY, *args],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertIn(done.returncode, range(4), done.stderr)
        self.assertLessEqual(len(done.stderr.splitlines()), done.returncode == 2, done.stderr)
        self.assertNotRegex(done.stdout + done.stderr, r"[\x00-\x09\x0b-\x1f]|\b(nan|inf)\b")
        return done

    def hunt(self):
        if self.attempt("report", "nights/new.json").returncode:
            return False
        for form in ["markdown", "html", "csv"]:
            self.assertEqual(self.attempt("report", "nights", "--format", form).returncode, 0)
        ET.fromstring(self.attempt("report", "nights/new.json", "--format", "junit").stdout)
        self.attempt("compare", "nights/new.json", "nights/0.json")
        self.attempt("merge", "nights/new.json", "-o", "merged.json")
        self.attempt("compare", "--record", "nights", "nights/new.json")
        self.attempt("accept", "nights/new.json")
        self.assay("report", "nights/new.json")
        return True

    def test_mutants(self):
        self.store_nights([report(card=f"GPU-{i}") for i in range(4)])
        start = scaled({LONG: 2}, night=9, shard={"index": 0, "count": 1}, labels={"commit": "1"})
        self.assay("compare", "--record", "nights", self.store("start.json", start), code=3)
        first = int(os.environ.get("ASSAY_SEED", "0"))
        read = set()
        for seed in range(first, first + int(os.environ.get("ASSAY_MUTANTS", "120"))):
            made = failing(self.load("start.json"), OTHER) if seed % 2 else self.load("start.json")
            (self.folder / "nights/new.json").write_bytes(mutate(made, random.Random(seed)))
            with self.subTest(seed=seed):
                read.add(self.hunt())
        self.assertEqual(read, {True, False})
