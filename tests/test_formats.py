"""`assay report` as a table, Markdown, CSV and JUnit, and on a fleet."""

import html
import re
import xml.etree.ElementTree as ET

import stored
from stored import CPU, LONG, OTHER, PEER, SHORT, TIMES, failing, hostile, report, scaled


class Formats(stored.Case):
    def render(self, made, form):
        return self.assay("report", self.store("r.json", made), "--format", form).stdout

    def recorded(self):
        """A report with a regression, a failure and a skipped case."""
        made = failing(scaled({LONG: 2}), OTHER)
        made["skipped"] = [{"name": "hash32.cuda.size=8Gi", "reason": "does not fit"}]
        self.assay(
            "compare",
            "--record",
            self.store("old.json", report()),
            self.store("r.json", made),
            code=1,
        )
        return self.load("r.json")

    def test_table_sets_variants_side_by_side(self):
        made = report()
        made["benchmarks"][0]["peer_ratio"] = 1.02
        lines = [" ".join(line.split()) for line in self.render(made, "table").splitlines()]
        start = lines.index("hash32 | cuda | cuda-thrust")
        self.assertEqual(
            lines[start + 1 : start + 4],
            [
                "| time GB/s speed-up ceil peer | time GB/s speed-up ceil",
                "size=256Mi | 100 µs 2684 1000× 92% 1.02× | 102 µs 2632 980× 91%",
                "size=64Ki | 4.00 µs 16.4 6.10× 76% | - - - -",
            ],
        )
        self.assertIn("size=256Mi | 20.0 ms 13.4 5.00× | 100 ms 2.68", lines)

    def test_table_stays_narrow_with_many_variants(self):
        table = self.render(
            report({f"hash32.cuda-{i}.size=256Mi": 1e5 for i in range(20)}), "table"
        )
        self.assertLessEqual(max(map(len, table.splitlines())), 120)
        self.assertEqual(table.count("100 µs"), 20)

    def test_table_sums_up_remarks_and_ends_with_failures(self):
        made = failing(report(), OTHER)
        made["skipped"] = [{"name": f"x.cuda.size={i}", "reason": "no GPU"} for i in range(50)]
        for i, row in enumerate(made["benchmarks"]):
            row["notes"] = [f"the clock drifted by {i + 8}%"]
        table = self.render(made, "table")
        self.assertRegex(table, r"x.cuda.size=0 and 49 more +no GPU")
        self.assertEqual(table.count("drifted"), 1)
        self.assertTrue(
            table.endswith(f"{OTHER} (wrong): item 7 is 0, not 1\n  replay: assay check {OTHER}\n")
        )

    def test_markdown_opens_with_the_verdict(self):
        opening = self.render(self.recorded(), "markdown").split("<details>")[0]
        self.assertTrue(opening.startswith("### assay: failed: 1 failed, 1 slower"), opening)
        self.assertIn(f"| **wrong** | {OTHER} |", opening)
        self.assertIn(f"| **slower** | {LONG} | 100 µs | 200 µs | **+100.0%** |", opening)

    def test_csv_has_every_case_of_every_report(self):
        self.store_nights([report(), self.recorded()])
        records = stored.records(self.assay("report", "nights", "--format", "csv").stdout)
        self.assertEqual(
            [record["status"] for record in records], 11 * ["verified"] + ["wrong", "skipped"]
        )
        self.assertEqual(
            [record["real_time"] for record in records if record["name"] in (LONG, OTHER)],
            ["100000", "150000", "200000", ""],
        )
        self.assertTrue(
            all(None not in record and None not in record.values() for record in records)
        )

    def test_flops_are_shown_where_a_suite_counts_them(self):
        made = stored.products([(4096, 4096, 4096)])
        made["benchmarks"] += report()["benchmarks"]
        table = self.render(made, "table")
        lines = [" ".join(line.split()) for line in table.splitlines()]
        self.assertIn("| time GB/s TFLOP/s ceil | time GB/s TFLOP/s ceil", lines)
        self.assertIn("m=4096.n=4096.k=4096 | 687 µs 146 200 25% | 215 µs 469 640 80%", lines)
        self.assertEqual(table.count("FLOP/s"), 2)
        self.assertIn("| 687 µs | 146 | 200 |", self.render(made, "markdown"))
        self.assertEqual(self.render(made, "markdown").count("| TFLOP/s |"), 1)
        self.assertEqual(self.render(made, "html").count(">TFLOP/s</th>"), 1)
        slow = self.render(stored.products([(64, 64, 64)], peaks={"f16": 8e9}), "table")
        self.assertRegex(slow, r"GFLOP/s.*\n.* 2\.00 +25%")

    def test_the_legend_says_what_the_ceiling_is(self):
        for form in "table", "markdown", "html":
            self.assertRegex(self.render(report(), form), r"(is|:) only moving the bytes[.\n<]")
            shape = [(64, 64, 64)]
            self.assertIn("only doing the FLOPs", self.render(stored.products(shape), form))
            self.assertNotIn("only moving", self.render(stored.products(shape, peaks={}), form))

    def test_csv_has_a_column_for_each_parameter(self):
        made = stored.products([(1, 2, 3)], ["f16", "f32"])
        odd = "video.cpu.size=64Ki.alpha=-0p5.mode=720p.name=-x.len=8-128"
        made["benchmarks"].append(stored.row(odd, 1e3))
        out = self.render(failing(made, "gemm.cuda.m=7.n=8.k=9.beta=1e-5"), "csv")
        self.assertTrue(
            out.startswith(
                "name,status,suite,variant,role,host,device,checksum,message,date,model,label,size,"
                "real_time,interval_low,interval_high,bytes_per_second,items_per_second,speedup,"
            )
        )
        columns = ["size", "m", "k", "type", "stand_in", "worst_error", "beta"]
        records = stored.records(out)
        self.assertEqual(
            [[record[column] for column in columns] for record in records],
            [
                ["", "1", "3", "f16", "cuda-cub", "0.25", ""],
                ["", "1", "3", "f16", "cuda-cub", "0", ""],
                ["", "1", "3", "f32", "cuda-cub", "0.25", ""],
                ["", "1", "3", "f32", "cuda-cub", "0", ""],
                ["65536", "", "", "", "", "", ""],
                ["", "7", "9", "", "", "", "1e-5"],
            ],
        )
        self.assertEqual(
            [records[4][column] for column in ["name", "alpha", "mode", "params.name", "len"]],
            [odd, "-0.5", "720p", "'-x", "8-128"],
        )
        self.assertIn(',-0.5,"720p",', out)

    def test_junit_fails_what_the_regression_check_fails(self):
        (suite,) = ET.fromstring(self.render(self.recorded(), "junit"))
        self.assertEqual(
            [suite.get(key) for key in ["tests", "failures", "errors", "skipped"]],
            ["7", "2", "0", "1"],
        )
        self.assertEqual(
            {case.get("name"): case[0].get("type") for case in suite.findall("testcase[failure]")},
            {OTHER: "wrong", LONG: "slower"},
        )
        for made in [
            {**report(), "complete": False},
            {**report(), "gate": {"verdict": "undecided"}},
        ]:
            self.assertEqual(ET.fromstring(self.render(made, "junit"))[0].get("errors"), "1")

    def test_junit_holds_the_diagnosis_in_the_body_under_a_lasting_name(self):
        (suite,) = ET.fromstring(self.render(self.recorded(), "junit"))
        self.assertEqual(
            [failure.text for failure in suite.iter("failure")],
            [f"item 7 is 0, not 1\nassay check {OTHER}", "slower: 100 µs before, 200 µs now"],
        )
        (later,) = ET.fromstring(self.render(report(night=1, host="node9"), "junit"))
        self.assertEqual((later.get("name"), later.get("hostname")), (suite.get("name"), "node9"))

    def test_text_stays_text(self):
        text = '<img src=x>&amp;"]]>|`a`*b*_c_[d](e)\\ $f$ @g'
        self.assertEqual(
            ET.fromstring(self.render(hostile(text), "junit")).find(".//error").attrib,
            {"type": text, "message": text},
        )
        self.assertEqual(stored.records(self.render(hostile(text), "csv"))[0]["message"], text)
        markdown = self.render(hostile(text), "markdown")
        self.assertNotRegex(markdown, r"<img|[`\[\]\\$@_]|\*b")
        failure = next(line for line in markdown.splitlines() if line.startswith("| **"))
        self.assertEqual(html.unescape(re.sub("</?code>", "", failure.split("|")[3])).strip(), text)

    def test_control_characters_are_spelt_out(self):
        for form in ["table", "markdown", "csv", "junit", "html"]:
            out = self.render(hostile("a\x1b[2J\nb\x9b"), form)
            self.assertNotRegex(out, "[\x1b\x9b]")
            self.assertIn(r"\x0ab", html.unescape(out))

    def test_no_cell_opens_like_a_formula(self):
        for text in ["=1+1", "+1", "-1", "@SUM(1)", "  =1", "\t=1", '=1","=2']:
            out = self.render(hostile(text), "csv")
            for record in stored.records(out):
                cells = [*record, *record.values()]
                risky = [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
                # As a parameter's value, and only there, -1 is a number.
                self.assertEqual(risky, ["-1"] if record.get("'-1") == "-1" else [])

    def test_output_file(self):
        self.assay("report", self.store("r.json", report()), "-o", "page.html")
        self.assertTrue((self.folder / "page.html").read_text().startswith("<!DOCTYPE html>"))
        self.refused("report", "r.json", "-o", "other.json", saying="named like a report")
        self.refused("report", self.store("r", report()), "-o", "./r", saying="overwritten")
        self.refused("report", "r.json", "-o", "r.json/page.html", saying="cannot write")
        night = self.store("night", {**report(), "gate": {"verdict": "passed"}})
        self.refused("report", "r.json", "-o", night, saying="with a verdict")
        self.refused("report", "r.json", "--format", "pdf", saying="no format 'pdf'")
        (self.folder / "empty").mkdir()
        self.refused("report", "empty", saying="no report in 'empty'")

    def test_shows_the_newest_of_a_folder_but_every_named_file(self):
        self.store_nights([report(host="early"), report(host="late")])
        self.assertNotIn("H100 on early", self.assay("report", "nights").stdout)
        self.assertIn(
            "H100 on early", self.assay("report", "nights/0.json", "nights/1.json").stdout
        )


class Fleet(stored.Case):
    def outliers(self, reports):
        for i, made in enumerate(reports):
            self.store(f"fleet/{i}.json", made)
        out = self.assay("report", "fleet").stdout
        return re.findall(r"(?m)^(slow|wrong) +(\S+) +(GPU-\d+)", out)

    def card(self, number, factor=1, **context):
        factors = dict.fromkeys([LONG, OTHER, PEER, SHORT], factor * (1 + number % 3 / 100))
        return scaled(factors, card=f"GPU-{number}", host=f"node{number}", **context)

    def test_points_out_the_slow_card_and_the_wrong_one(self):
        cards = [self.card(i) for i in range(8)]
        cards[2] = self.card(2, 1.12)
        failing(cards[5], LONG)
        self.assertEqual(
            sorted(self.outliers(cards)), [("slow", "node2", "GPU-2"), ("wrong", "node5", "GPU-5")]
        )
        for form in ["markdown", "junit", "html"]:
            self.assertIn(
                "behind the median card in 3 of 4",
                self.assay("report", "fleet", "--format", form).stdout,
            )

    def test_blames_no_card_for_its_model_its_host_or_the_code(self):
        cards = [failing(self.card(i), OTHER) for i in range(4)]
        cards[0]["benchmarks"] = [stored.row(CPU, 3 * TIMES[CPU]), *cards[0]["benchmarks"][:3]]
        cards += [self.card(4, 2, gpu="NVIDIA A100"), self.card(5, 2, commit="other")]
        self.assertEqual(self.outliers(cards), [])
        self.assertIn("None of 4 cards stands out", self.assay("report", "fleet").stdout)

    def test_a_card_is_rated_by_its_newest_report(self):
        self.assertEqual(
            self.outliers([self.card(0, 2), self.card(0, night=1), self.card(1), self.card(2)]), []
        )
