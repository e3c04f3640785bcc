"""Plug-ins in Python, with Triton."""

import re

from bridge import Python
from planted import failures_in
from support import SOURCE


class Triton(Python):
    PACKAGES = ["torch", "triton"]
    NEEDS_GPU = True

    def test_softmax_passes_and_fails_on_a_small_shape_without_its_mask(self):
        text = (SOURCE / "examples" / "softmax.py").read_text()
        (self.folder / "softmax.py").write_text(text)
        self.assay("check", "softmax.py")
        rows = self.report("softmax.py", "--quick")["benchmarks"]
        self.assertEqual([row["variant"] for row in rows], ["reference", "fused", "pytorch"])
        self.assertNotIn("ungated", str(rows))
        (kernel,) = self.kernels(rows[1])
        self.assertEqual(kernel["name"], "kernel")
        self.assertEqual(kernel["grid"], [rows[1]["params"]["rows"], 1, 1])
        self.assertIn("softmax", self.kernels(rows[2])[0]["name"].lower())

        (self.folder / "softmax.py").write_text(re.sub(r", mask=[^)]*\)\)", ")", text, count=1))
        output = self.assay("check", "softmax.py", "--variant", "fused", code=1).stdout
        self.assertEqual(failures_in(output)[0].name, "softmax.fused.rows=1.cols=3")

    def test_streams_and_the_allocator(self):
        failures = self.failures(SOURCE / "tests" / "plugins" / "streams.py", "-p", "n=100000")
        self.assertCountEqual(failures, ["double.other-stream", "double.trusts-the-allocator"])
        self.assertIn("another stream", failures["double.other-stream"]["message"])
