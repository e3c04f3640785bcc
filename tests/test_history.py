"""A folder of reports as the baseline, and `assay accept`."""

import random

import stored
from stored import LONG, OTHER, TIMES, failing, report, scaled, without


class History(stored.Case):
    def setUp(self):
        super().setUp()
        (self.folder / "nights").mkdir()
        self.nights = 0

    def night(self, made, code=0):
        """Stores the next night's report and records its verdict, as `make nightly` would."""
        self.nights += 1
        made["context"]["date"] = report({}, night=self.nights)["context"]["date"]
        self.last = self.store(f"nights/{self.nights}.json", made)
        return self.assay("compare", "--record", "nights", self.last, code=code).stdout

    def judge(self, made, code=0):
        return self.assay("compare", "nights", self.store("new.json", made), code=code).stdout

    def test_a_regression_stays_red_until_fixed_or_accepted(self):
        self.assertIn("no history yet", self.night(report()))
        for _ in range(7):
            self.night(scaled({LONG: 1.1}), code=3)
        self.night(report())
        self.night(scaled({LONG: 1.1}), code=3)
        self.assay("accept", self.last)
        self.assertEqual(stored.verdicts(self.night(scaled({LONG: 1.1})))[LONG], "same")
        self.night(scaled({LONG: 1.2}), code=3)

    def test_unjudged_slow_runs_do_not_launder_a_regression(self):
        self.store_nights([report()] + [scaled({LONG: 1.1}) for _ in range(9)])
        self.judge(scaled({LONG: 1.1}), code=3)

    def test_accepting_retires_a_removed_case(self):
        self.night(report())
        self.night(without(report(), OTHER), code=3)
        self.assay("accept", self.last)
        self.night(without(report(), OTHER))

    def test_accepting_a_narrow_run_keeps_the_history_of_the_rest(self):
        self.night(report())
        narrow = report({LONG: TIMES[LONG] * 2})
        narrow["context"]["selection"]["filters"] = [LONG]
        self.night(narrow, code=3)
        self.assay("accept", self.last)
        verdicts = stored.verdicts(self.night(scaled({LONG: 2, OTHER: 2}), code=3))
        self.assertEqual((verdicts[LONG], verdicts[OTHER]), ("same", "slower"))

    def test_accept_changes_nothing_else(self):
        made = {**report(), "their own": {"field": [1, "x"]}}
        self.assay("accept", self.store("a.json", made))
        accepted = self.load("a.json")
        self.assertEqual(accepted.pop("gate"), {"accepted": True})
        for row, was in zip(accepted.pop("benchmarks"), made.pop("benchmarks")):
            self.assertEqual((list(row), row["real_time"]), (list(was), was["real_time"]))
        self.assertEqual(accepted, made)

    def test_what_cannot_be_accepted(self):
        for made, saying in [
            (failing(report(), LONG), "holds a failure"),
            ({**report(), "complete": False}, "cut short"),
            (report(profiled=True), "profiler"),
        ]:
            self.refused("accept", self.store("a.json", made), saying=saying)
            self.assertEqual(self.load("a.json"), made)

    def test_learns_the_noise_of_each_case(self):
        draw = random.Random(5)
        self.store_nights([scaled({LONG: draw.gauss(1, 0.03)}) for _ in range(40)])
        for _ in range(30):
            self.judge(scaled({LONG: draw.gauss(1, 0.03)}))
        verdicts = stored.verdicts(self.judge(scaled({LONG: 1.05, OTHER: 1.05}), code=3))
        self.assertEqual((verdicts[LONG], verdicts[OTHER]), ("same", "slower"))
        self.judge(scaled({LONG: 1.3}), code=3)

    def test_a_wild_history_cannot_vouch_for_a_case(self):
        self.store_nights([scaled({LONG: 1 + night % 2}) for night in range(10)])
        self.assertEqual(stored.verdicts(self.judge(scaled({LONG: 2})))[LONG], "too noisy")

    def test_stray_nights_move_neither_level_nor_noise(self):
        self.store_nights([scaled({LONG: {4: 0.7, 11: 1.5}.get(night, 1)}) for night in range(20)])
        self.judge(report())
        self.judge(scaled({LONG: 1.05}), code=3)

    def test_catches_a_creep_that_no_single_night_shows(self):
        for night in range(10):
            self.night(scaled({LONG: 1.003**night}))
        self.assertIn("crept up", self.night(scaled({LONG: 1.003**11}), code=3))

    def test_a_gain_once_held_may_not_be_lost(self):
        self.store_nights([report() for _ in range(6)] + [scaled({LONG: 0.5}) for _ in range(3)])
        self.judge(report(), code=3)

    def test_is_keyed_by_model_and_not_by_host(self):
        self.store_nights(
            [report(host="a", card="GPU-a"), scaled({LONG: 0.5}, gpu="NVIDIA H200", host="b")]
        )
        self.assertIn("against 1 report\n", self.judge(report(host="b", card="GPU-b")))
        for other in [report(gpu="NVIDIA A100"), report(gpu=None)]:
            self.refused(
                "compare", "nights", self.store("new.json", other), saying="this run's hardware"
            )

    def test_leaves_out_what_is_no_history(self):
        fast = {LONG: 0.5}
        self.store_nights(
            [
                {**scaled(fast), "complete": False},
                failing(scaled(fast), OTHER),
                scaled(fast, profiled=True),
                {**scaled(fast), "gate": {"verdict": "undecided", "history": 1}},
            ]
        )
        self.refused(
            "compare", "nights", self.store("new.json", report()), saying="can serve as a history"
        )
        self.store("nights/good.json", report(night=9))
        self.store("nights/baselines/other.json", scaled(fast))
        for stray in ["1.json.journal", "index.html", "._1.json"]:
            (self.folder / "nights" / stray).write_text("not a report")
        self.assertIn("against 1 report\n", self.judge(report()))

    def test_a_first_night_that_goes_wrong_does_not_block_the_second(self):
        self.night(failing(report(), LONG), code=1)
        self.assertIn("no history yet", self.night(report()))

    def test_a_damaged_report_is_not_passed_over(self):
        self.store_nights([report()])
        (self.folder / "nights/7.json").write_text('{"format": 1, "compl')
        self.refused(
            "compare",
            "nights",
            self.store("new.json", report()),
            saying="'nights/7.json': it is truncated",
        )
