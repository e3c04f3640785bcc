"""Planted faults that take the GPU with them, for `make check-faults`. It needs a GPU."""

from planted import PAST_FENCE, Planted, smallest
from support import plugin

ILLEGAL = r"crash: .*cudaErrorIllegalAddress: an illegal memory access was encountered"
CRASHES = {"bad-address": ILLEGAL, "reads-past": ILLEGAL + PAST_FENCE}
HANG = {"hangs": "timeout: gave no answer in 2 s"}


class Fatal(Planted):
    plugin = plugin("planted-cuda")

    def test_illegal_accesses_are_diagnosed_shrunk_and_dropped(self):
        done, failures = self.assert_hunted(CRASHES)
        for failure in failures:
            self.assert_replays(failure, CRASHES)
        for variant in CRASHES:
            self.assertIn(f"planted.{variant} was dropped after 3 crashes", done.stdout)

    def test_check_times_out_a_hang(self):
        done = self.planted("check", smallest("hangs"), "--timeout", 2, code=1)
        self.assert_diagnoses(done, HANG)

    def test_run_survives_a_lost_gpu(self):
        fatal = {"bad-address": ILLEGAL, "exits": r"crash: called exit\(0\)", **HANG}
        self.assert_untimed(fatal, "--timeout", 2)
