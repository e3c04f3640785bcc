"""Outputs of any length or order, judged ones, and `prepare`. See plugins/answers.c."""

from support import Scripted, environment, names, plugin

PLUGIN = ("--plugin", plugin("answers"))


class Answers(Scripted):
    def failures(self, *args, **options):
        report = self.report(*args, *PLUGIN, code=1, **options)
        return {row["name"].partition(".n=")[0]: row["message"] for row in report["failures"]}

    def test_right_variants_pass_check_and_are_timed_and_compared_like_any_other(self):
        self.assay("check", "--variant", "right", *PLUGIN)
        self.assay("run", "--variant", "right", *PLUGIN, "-o", "old.json")
        args = ["--variant", "right", *PLUGIN, "--baseline", "old.json", "--threshold", "1s"]
        report = self.report(*args)
        self.assertEqual(report["gate"]["verdict"], "passed")
        self.assertIn("3 same", report["gate"]["summary"])

    def test_each_wrong_answer_is_found_in_whichever_sample_it_comes(self):
        found = self.failures("keep", "largest")
        for case, saying in {
            "keep.duplicates": "once both are sorted, places[",
            "keep.mispairs": "once both are sorted, values[",
            "keep.miscounts": "count[0]: expected",
            "keep.rarely-wrong": "wrong in only",
            "largest.miscounts": "value[0]: expected 3, got 4",
            "largest.rarely-wrong": "the suite's judge says: the place is outside x",
        }.items():
            self.assertIn(saying, found.pop(case))
        self.assertEqual(found, {})

    def test_a_judge_that_refuses_the_reference_is_the_suites_fault(self):
        found = self.failures("largest", env=environment(HARSH_JUDGE=1))
        self.assertEqual(list(found), ["largest.reference"])
        self.assertIn("refuses the reference's own answer", found["largest.reference"])

    def test_emit_writes_only_as_much_as_the_length_says(self):
        *items, count = self.assay("emit", "keep.right.n=100", "--hex", *PLUGIN).stdout.split()
        self.assertEqual(len(items), 2 * int(count, 16))

    def test_prepare_is_repeated_only_when_buffers_move_or_constants_change(self):
        for args, times in [
            (["run", "weigh.right.n=9"], [1]),
            (["run", "weigh.right.n=9.weights=redrawn"], range(2, 100)),
            (["check", "weigh.right.n=9"], [4]),
        ]:
            (self.folder / "diary").unlink(missing_ok=True)
            self.assay(*args, *PLUGIN)
            pairs = len(self.diary()) // 2
            self.assertEqual(self.diary(), [["prepare"], ["release"]] * pairs)
            self.assertIn(pairs, times)

    def test_prepare_cannot_do_the_work_and_fails_in_its_own_words(self):
        found = self.failures("weigh")
        self.assertIn("its prepare hook has seen the input", found["weigh.cheats"])
        self.assertEqual(found["weigh.fails"], "its prepare hook: the library gave status 7")
        self.assertIn("weigh.right.n=1000", names(self.load("report.json")["benchmarks"]))
