"""Tests the tester: faults planted in GPU variants. gpu_faults.py has the dangerous ones."""

from concurrent.futures import ThreadPoolExecutor

from planted import FIRST, WRONG, Planted, failures_in, smallest
from support import plugin

STREAM = "the work goes to another stream than job->stream"
SURVIVED = {
    **WRONG,
    "fails": "error: its hook run: cudaErrorInvalid.*",
    "fails-quietly": FIRST + ", never written",
    "other-stream": f"{FIRST}, never written; .*{STREAM}",
}


class OnGpu(Planted):
    plugin = plugin("planted-cuda")

    def setUp(self):
        super().setUp()
        self.need_gpu()

    def test_check_diagnoses_shrinks_and_replays_each_fault(self):
        _, failures = self.assert_hunted(SURVIVED)
        self.assert_replays(failures[0], SURVIVED)
        names = [smallest(variant) for variant in SURVIVED]
        self.assert_diagnoses(self.planted("check", *names, code=1), SURVIVED)

    def test_work_left_on_the_default_stream_is_caught(self):
        # It races with the harness, so some of its many failures may look like other faults.
        done = self.planted("check", "--variant", "default-stream", code=1)
        self.assertTrue(any(STREAM in f.message for f in failures_in(done.stdout)), done.stdout)

    def test_run_gives_a_fault_no_time_and_goes_on(self):
        self.assert_untimed({**SURVIVED, "default-stream": "wrong: .*"})

    def test_another_stream_gets_no_time_at_any_delay_on_a_shared_gpu(self):
        names = [f"planted.late-stream.size={size}" for size in range(150, 257)]
        reports = [f"{rival}.json" for rival in range(4)]
        with ThreadPoolExecutor(len(reports)) as pool:
            list(pool.map(lambda path: self.planted("run", *names, "-o", path, code=1), reports))
        for report in map(self.load, reports):
            self.assertEqual([row["name"] for row in report["failures"]], names)
            self.assertEqual(
                [row for row in report["failures"] if STREAM not in row["message"]], []
            )

    def test_variants_that_print_wait_or_fill_the_queue_are_right(self):
        rows = self.assert_right("prints", "synchronises", "many-launches")
        self.assertIn("ungated", " ".join(rows["synchronises"]["notes"]), rows)
        self.assertNotIn("ungated", " ".join(rows["prints"]["notes"]), rows)
