"""The automatic tolerance passes what is right and fails what is not. See plugins/sums.h."""

import re

from planted import failures_in
from support import Case, plugin

WORST = r"the worst error is (\S+), and its bound ([-+.e\d]+)"


class Bounds:
    plugin = None
    product = ()  # the shape of the faulty products

    def rows(self, *args, code=0):
        report = self.report(*args, "--plugin", self.plugin, code=code)
        return [row for row in report["benchmarks"] if row["role"] != "reference"], report[
            "failures"
        ]

    def assert_pass(self, *args):
        rows, _ = self.rows(*args)
        self.assertTrue(rows)
        for row in rows:
            self.assertTrue(row["tolerant"] and 0 <= row["worst_error"] <= 1, row)
        self.assertTrue(any(row["worst_error"] for row in rows))
        return rows

    def assert_fail(self, *args):
        rows, failures = self.rows(*args, code=1)
        self.assertEqual(rows, [])
        for failure in failures:
            error, bound = re.search(WORST, failure["message"]).groups()
            self.assertGreater(float(error), float(bound))

    def test_right_sums_pass_whatever_their_signs(self):
        self.assert_pass("sum", "scan", "--variant", "right*", "-p", "data=normal,positive,cancels")

    def test_a_dropped_last_step_fails_in_every_type(self):
        self.assert_fail("product.drops-last", *self.product)

    def test_a_long_sum_in_half_precision_fails(self):
        self.assert_fail("product.in-half", "-p", "type=f16", *self.product)

    def test_tf32_fails_where_f32_is_declared(self):
        self.assert_fail("product.in-tf32", "-p", "type=f32", *self.product)

    def test_right_variants_pass_on_every_shape_of_check(self):
        self.assay("check", "--variant", "right*", "--plugin", self.plugin)


class OnCpu(Bounds, Case):
    plugin = plugin("sums")
    product = ("-p", "m,n=32")

    def test_an_output_that_cancels_and_a_rounded_inner_product_pass(self):
        self.report("nothing", "chain", "--plugin", self.plugin)

    def test_an_update_that_could_be_left_out_proves_nothing(self):
        (failure,) = self.report("nudge", "--plugin", self.plugin, code=1)["failures"]
        self.assertIn("x would pass if it were left as it is", failure["message"])

    def test_right_products_and_rows_pass(self):
        self.assert_pass("product.right", "rows.right", "-p", "op=softmax,norm", *self.product)

    def test_other_faults_fail(self):
        self.assert_fail("sum.in-half", "-p", "data=normal,positive")
        self.assert_fail("scan.drops-last")
        self.assert_fail("rows.in-half", "-p", "type=f32", "-p", "op=softmax,norm")

    def test_rounding_that_varies_is_not_called_a_race(self):
        args = [
            "tight.atomic",
            "-p",
            "n=30000,40000,50000",
            "-p",
            "data=positive",
            "-p",
            "misalign=0",
        ]
        done = self.assay("check", *args, "--plugin", self.plugin, code=1)
        self.assertIn("its rounding varies", done.stdout)
        for failure in failures_in(done.stdout):
            self.assertNotIn("race", failure.message)


class OnGpu(Bounds, Case):
    plugin = plugin("sums-cuda")
    product = ("-p", "m,n,k=4096")

    def setUp(self):
        super().setUp()
        self.need_gpu()

    def test_cublas_passes_under_a_roofline(self):
        for row in self.assert_pass("product.right", "-p", "m,n=128", "-p", "k=4096"):
            peak, rate = row.get("peak_flops_per_second"), row["flops_per_second"]
            if peak:
                least = max(row["memory_time"], row["real_time"] * rate / peak)
                self.assertAlmostEqual(row["ceiling_time"], least, delta=1)
            else:
                self.assertNotIn("ceiling_time", row)
