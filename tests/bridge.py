"""What the tests of plug-ins in Python share. Each library has a file of its own, since they are
slow to start and so can run side by side."""

import functools
import shutil
import subprocess
import textwrap

from support import BUILD, SOURCE, Case

ARRAYS = SOURCE / "tests" / "plugins" / "arrays.py"
SMALL = ["-p", "rows=9", "-p", "cols=44", "-p", "type=f32"]


@functools.cache
def has_package(name):
    script = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{name}'))"
    return shutil.which("python3") and subprocess.call(["python3", "-c", script]) == 0


class Python(Case):
    PACKAGES = ["numpy"]
    NEEDS_GPU = False

    def setUp(self):
        super().setUp()
        if "-fsanitize=" in (BUILD / "build-info.h").read_text():
            self.skipTest("Python cannot load a sanitized library")
        if self.NEEDS_GPU:
            self.need_gpu()
        for name in self.PACKAGES:
            if not has_package(name):
                self.skipTest(f"python3 has no {name}")

    def write(self, text, name="mine.py"):
        (self.folder / name).write_text(
            f"import numpy as np\nimport assay\n{textwrap.dedent(text)}"
        )
        return name

    def failures(self, *args, **options):
        """The messages of `assay run ARGS` by suite and variant."""
        made = self.report(*args, code=1, **options)
        return {".".join(each["name"].split(".")[:2]): each for each in made["failures"]}

    def kernels(self, row):
        """The launches that a row lists, once its kernel time is seen to be sound."""
        self.assertTrue(0 < row.get("kernel_time", 0) <= row["real_time"], row)
        return row["kernels"]


class ArrayTests:
    """For a subclass of Python that names a library."""

    DEFINES = []

    def plugin(self):
        return "--plugin", ARRAYS, *self.DEFINES

    def test_right_variants_pass(self):
        done = self.assay("check", "--variant", "right*", ARRAYS, *self.DEFINES)
        self.assertEqual(done.stdout.count(" ok "), 4, done.stdout)
        self.assertRegex(done.stdout, r"skipped \d+ cases of shift.right-declines: odd")

    def test_wrong_variants_get_no_time_and_say_why(self):
        said = {
            "shift.writes-once": "never written",
            "shift.drops-a-tail": "36 of 396 wrong, never written",
            "shift.changes-input": "changed an input",
        }
        failures = self.failures(*said, *SMALL, *self.plugin())
        self.assertCountEqual(failures, said)
        for name, words in said.items():
            self.assertIn(words, failures[name]["message"])


class GpuArrayTests(ArrayTests):
    """For a library that runs on the GPU."""

    NEEDS_GPU = True

    def test_kernel_times_hold_the_librarys_launch_and_none_of_assays(self):
        variants = ["shift.right-fills", "shift.right-returns"]
        _, *rows = self.report(*variants, *SMALL, *self.plugin())["benchmarks"]
        self.assertEqual(len(rows), 2)
        for row in rows:
            (kernel,) = self.kernels(row)
            self.assertIn("add", kernel["name"].lower())
            self.assertAlmostEqual(kernel["time"], row["kernel_time"], delta=1)
