"""Tests the tester: faults planted in CPU variants."""

from planted import PAST_FENCE, WRONG, Planted, failures_in, smallest
from support import plugin

SEGFAULT = r"crash: died of signal 11 \(.*\)"
SURVIVED = {**WRONG, "fails": "error: its run hook returned 7"}
FATAL = {"bad-address": SEGFAULT, "exits": r"crash: called exit\(0\)"}
FENCED = {
    "reads-past": SEGFAULT + PAST_FENCE,
    "reads-before": SEGFAULT + " only where an unmapped page precedes the input: .*",
}
HANG = {"hangs": "timeout: gave no answer in 1 s"}


class OnCpu(Planted):
    plugin = plugin("planted")

    def test_check_diagnoses_shrinks_and_replays_each_fault(self):
        diagnoses = {**SURVIVED, **FATAL, **FENCED}
        done, failures = self.assert_hunted(diagnoses)
        for failure in failures:
            self.assert_replays(failure, diagnoses)
        for variant in diagnoses:
            dropped = f"planted.{variant} was dropped after 3 crashes" in done.stdout
            self.assertEqual(dropped, variant not in SURVIVED, variant)

    def test_a_read_of_one_byte_too_many_is_caught(self):
        done = self.planted("check", "--variant", "reads-next-byte", code=1)
        (failure,) = failures_in(done.stdout)
        self.assertRegex(failure.message, SEGFAULT + PAST_FENCE)

    def test_a_hang_times_out_thrice_and_is_dropped(self):
        done, (failure,) = self.assert_hunted(HANG, "-p", "size=150", "--timeout", 1)
        self.assertIn("planted.hangs was dropped after 3 crashes", done.stdout)
        self.assertIn("3 failed", done.stdout)
        self.assert_replays(failure, HANG)

    def test_run_gives_a_fault_no_time_and_goes_on(self):
        self.assert_untimed({**SURVIVED, **FATAL, **HANG}, "--timeout", 1)

    def test_one_wrong_call_in_ten_is_diagnosed_whenever_it_falls(self):
        for earlier_cases in range(10):
            names = [f"planted.one-in-ten.size={size}" for size in [*range(earlier_cases), 150]]
            (failure,) = failures_in(self.planted("check", *names, code=1).stdout)
            self.assertIn("a race", failure.message)

    def test_a_changed_input_is_blamed_for_the_wrong_outputs_that_follow(self):
        self.assert_untimed({"rarely-changes-input": WRONG["changes-input"]})

    def test_a_variant_that_prints_is_right(self):
        self.assert_right("prints")

    def test_what_a_variant_prints_stays_out_of_emit(self):
        self.assertEqual(
            self.planted("emit", smallest("prints"), "--hex", code=0).stdout,
            self.planted("emit", smallest("reference"), "--hex", code=0).stdout,
        )

    def test_emit_writes_a_wrong_output_and_says_so(self):
        wrong = self.planted("emit", smallest("last-bit"), "--hex", code=1)
        right = self.planted("emit", smallest("reference"), "--hex", code=0)
        pairs = zip(wrong.stdout.split(), right.stdout.split())
        self.assertEqual([int(a, 16) ^ int(b, 16) for a, b in pairs], [0] * 149 + [1])
        self.assertIn(
            f"expected 0x{right.stdout[-9:-1]}, got 0x{wrong.stdout[-9:-1]}", wrong.stderr
        )
