"""No time for a wrong answer, and no unfair time for a right one. See plugins/unfair.h.

Honest work waits for TOIL_NS, so a fair time has a lower bound that no noise can break.
"""

import os
import subprocess

from planted import failures_in
from support import Case, plugin

TOIL_NS = 400_000
SIZE = 16384
STREAM = "the work goes to another stream than job->stream"


def case(variant, size=SIZE):
    return f"toil.{variant}.size={size}"


class Fair:
    """What holds on any device. Each test is one command, as a GPU's process is slow to start."""

    plugin = None
    untimed_work = {}  # the cause that each variant is given
    twins = ()

    def run_variants(self, *args, code=0):
        """Returns the rows and the failures, by variant."""
        cases = [each if each.startswith(("-", "toil.")) else case(each) for each in args]
        report = self.report(*cases, "--plugin", self.plugin, code=code)
        return (
            {row["name"].split(".")[1]: row for row in report[key]}
            for key in ("benchmarks", "failures")
        )

    def assert_fair(self, row, note=None):
        self.assertGreaterEqual(row["real_time"], TOIL_NS, row)
        if note:
            self.assertIn(note, "\n".join(row["notes"]), row)

    def assert_replay_fails(self, replay):
        done = subprocess.run(
            replay, shell=True, cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 1, f"{replay}\n{done.stdout}{done.stderr}")

    def test_honest_twins_pass_and_keep_their_hooks_untimed(self):
        twins = ["honest", "converts", "joined", "restores-rounding", *self.twins]
        rows, _ = self.run_variants(*twins)
        for twin in twins:
            self.assert_fair(rows[twin])
            self.assertNotIn("finish", "\n".join(rows[twin]["notes"]))
        self.assay("check", *map(case, twins), "--plugin", self.plugin)

    def test_a_cache_of_any_size_gets_its_time_on_new_inputs(self):
        rows, _ = self.run_variants("caches", "shares-cache")
        for variant in "caches", "shares-cache":
            self.assert_fair(rows[variant], "timed on new inputs")

    def test_work_in_finish_is_timed(self):
        rows, _ = self.run_variants("in-finish", "stashes")
        self.assert_fair(rows["in-finish"], "its finish hook is timed too, as it needs the inputs")
        self.assert_fair(rows["stashes"], "its finish hook is timed too, as it takes over twice")

    def test_each_fault_is_named_and_its_replay_fails_again(self):
        causes = {
            "replays": "an answer kept from an earlier call",
            "wrong-at-first": "wrong in only 1 of",
            "wrong-elsewhere": "on another input, that of draw=",
            "in-scratch": "its scratch hook has seen the input",
            "leaves-rounding": "it left another rounding mode on",
            **self.untimed_work,
        }
        rows, failures = self.run_variants(*causes, "honest", code=1)
        self.assertCountEqual(rows, ["reference", "honest"])
        for variant, cause in causes.items():
            with self.subTest(variant):
                self.assertIn(cause, failures[variant]["message"])
                self.assert_replay_fails(failures[variant]["replay"])
        self.assertRegex(failures["wrong-elsewhere"]["replay"], r"\.draw=\d+ ")

    def test_check_names_untimed_work_too(self):
        done = self.assay("check", *map(case, self.untimed_work), "--plugin", self.plugin, code=1)
        found = {each.name.split(".")[1]: each.message for each in failures_in(done.stdout)}
        for variant, cause in self.untimed_work.items():
            self.assertIn(cause, found.get(variant, ""), done.stdout)

    def test_a_file_is_hidden_from_the_untimed_hooks_too(self):
        (self.folder / "words").write_bytes(bytes(range(256)) * (SIZE // 256))
        rows, failures = self.run_variants(
            "honest", "in-scratch", "in-finish", "--input=words", code=1
        )
        self.assertCountEqual(failures, ["in-scratch"])
        self.assert_fair(rows["in-finish"], "its finish hook is timed too")

    def test_a_replay_includes_the_case_that_the_failure_needs(self):
        cases = [case("wrong-later", 64), case("wrong-later", 128)]
        _, failures = self.run_variants(*cases, code=1)
        checked = self.assay("check", *cases, "--plugin", self.plugin, code=1)
        for replay in failures["wrong-later"]["replay"], failures_in(checked.stdout)[0].replay:
            self.assertIn(" ".join(cases), replay)
            self.assert_replay_fails(replay)

    def test_what_a_variant_leaves_does_not_reach_the_next(self):
        cases = [case("inspects", 64), case("litters", 128), case("inspects", 256)]
        self.run_variants(*cases)

    def test_slow_calls_show_beside_the_median(self):
        rows, _ = self.run_variants("spiky")
        self.assert_fair(rows["spiky"], "of its calls are far slower than the median")
        self.assertGreater(rows["spiky"]["mean_time"], 3 * TOIL_NS)


class OnCpu(Fair, Case):
    plugin = plugin("unfair")
    untimed_work = {"tail": "a thread of it is still at work after run returns"}

    def test_a_mode_left_in_other_threads_fails(self):
        rows, _ = self.run_variants("inspects")
        if (
            rows["inspects"]["threads"] < 2
            or "-fopenmp" not in self.load("report.json")["context"]["flags"]["cc"]
        ):
            self.skipTest("one thread")
        rows, failures = self.run_variants("leaves-threads-rounding", "inspects", code=1)
        self.assertIn("rounding mode", failures["leaves-threads-rounding"]["message"])
        self.assertIn("inspects", rows)

    def test_a_replay_works_for_any_path(self):
        for name in b"it's a.so", b"-\xff\x1b%s\\.so", b"new\nline.so":
            with self.subTest(name):
                os.symlink(self.plugin, os.path.join(os.fsencode(self.folder), name))
                args = case("wrong-at-first"), "--plugin=" + os.fsdecode(name)
                done = self.assay("check", *args, code=1)
                self.assert_replay_fails(failures_in(done.stdout)[0].replay)
                self.assert_replay_fails(self.report(*args, code=1)["failures"][0]["replay"])


class FurtherInputs(Case):
    def test_their_time_does_not_add_up_to_a_timeout(self):
        args = "made.slow-later.n=64", "--plugin", plugin("made"), "--timeout", 1
        _, row = self.report(*args)["benchmarks"]
        self.assertIn("timed on new inputs", "\n".join(row["notes"]))


class OnGpu(Fair, Case):
    plugin = plugin("unfair-cuda")
    untimed_work = dict.fromkeys(
        ["tail", "tail-sometimes", "starts-early", "on-host-early"], STREAM
    )
    twins = ("on-host", "graph", "allocates")

    def setUp(self):
        super().setUp()
        self.need_gpu()

    def test_the_row_shows_the_hosts_time_and_a_possible_clock(self):
        rows, _ = self.run_variants("dawdles")
        row = rows["dawdles"]
        self.assert_fair(row, "a call takes longer on the host")
        self.assertGreaterEqual(row["host_time"], 5e6)
        (device,) = self.load("report.json")["context"]["devices"]
        self.assertTrue(0 < row["sm_clock"] <= device["sm_clock"], row)
        self.assertGreater(device["timer_step"], 1)
