"""The commands on a real GPU, with the built-in variants."""

import re
import shutil

from support import Case, gpu_description

CASE = "hash32.cuda.size=1Mi"


class Commands(Case):
    def setUp(self):
        super().setUp()
        self.need_gpu()

    def test_every_gpu_variant_passes_check(self):
        done = self.assay("check", "--variant", "cuda*")
        self.assertRegex(done.stdout, r"\n[1-9]\d{3,} cases right, 0 failed")

    def test_murmur_is_right_on_many_long_keys(self):
        lengths = "len=1025,1488,1499,0-2100,1000-1100"
        self.assay("check", "murmur*", "--variant", "cuda", "-p", "size=6Mi", "-p", lengths)

    def test_murmur_is_right_on_keys_enough_for_long_slices(self):
        keys = "len=1040", "len=1025.misalign=13", "len=0-2100", "len=0-2100.misalign=13"
        self.assay("check", *(f"murmur{n}.cuda.size=120Mi.{k}" for n in (32, 128) for k in keys))

    def test_murmur_is_right_where_scouts_take_some_long_keys(self):
        # From one in a group of tiles, through more than its scouts take, to several in a tile.
        lengths = [5000 + i % 99 if i % (4001 >> i // 20000) == 0 else i % 9 for i in range(160000)]
        (self.folder / "keys").write_text("".join(f"{n % 7}" * n + "\n" for n in lengths))
        self.assay("check", "murmur*", "--variant", "cuda", "--input", "keys")

    def test_transform_is_right_past_the_cache(self):
        self.assay("check", "transform", "--variant", "cuda", "-p", "size=29000004")

    def test_murmur_is_right_where_whole_tiles_are_empty_or_too_long(self):
        keys = ["", "k" * 600, "", "key"]
        lines = "".join(f"{key}\n" * count for key, count in zip(keys, [9000, 300, 9000, 50]))
        for text in lines, "\n" * 9000:
            (self.folder / "keys").write_text(text)
            self.assay("check", "murmur*", "--variant", "cuda", "--input", "keys")

    def test_devices_describes_the_gpu(self):
        self.assertRegex(gpu_description(), r"GPU 0: .+, GPU-[0-9a-f-]{36}\n(.*\n)+  works; ")

    def test_each_gpu_gets_a_report_with_the_gpu_fields(self):
        self.assay("run", CASE, "--device", "all", "-o", "each")
        reports = sorted((self.folder / "each").iterdir())
        self.assertEqual(len(reports), gpu_description().count("\nGPU "), reports)
        report = self.load(reports[0])
        context = report["context"]
        (device,) = context["devices"]
        self.assertRegex(device["uuid"], "^GPU-")
        self.assertTrue(context["driver"] and context["toolkit"], context)
        for key in "l2_size", "sm_clock", "memory_clock":
            self.assertGreater(device[key], 0, device)
        self.assertGreater(context["empty_kernel_time"], 0)

        reference, row = report["benchmarks"]
        self.assertEqual((row["name"], row["checksum"]), (CASE, reference["checksum"]))
        self.assertNotEqual(row["device"], "cpu")
        self.assertGreaterEqual(row["iterations"], 32, row)
        for key in "sm_clock", "ceiling_share", "transfer_time", "speedup":
            self.assertGreater(row[key], 0, row)

    def test_emit_gives_the_bytes_of_the_reference(self):
        tuned, reference = (
            self.assay("emit", f"threefry2x64.{variant}.size=80008.offset=3", text=False).stdout
            for variant in ("cuda", "reference")
        )
        self.assertEqual(len(tuned), 80008)
        self.assertTrue(tuned == reference)

    def test_a_file_goes_through_murmur_and_histogram(self):
        (self.folder / "keys").write_text("".join(f"{i**i % 10**40}\n" for i in range(999)))
        report = self.report("murmur*", "histogram?*", "--variant", "cuda", "--input", "keys")
        timed = [row["suite"] for row in report["benchmarks"] if row["variant"] == "cuda"]
        self.assertCountEqual(timed, ["murmur32", "murmur128", "histogram64", "histogram256"])

    def test_a_file_goes_through_the_wide_histogram_as_each_type(self):
        (self.folder / "samples").write_bytes(bytes(i**3 % 251 for i in range(40000)))
        report = self.report(
            "histogram", "-p", "type=u16,u32,f32", "--variant", "cuda", "--input", "samples"
        )
        self.assertEqual([row["variant"] for row in report["benchmarks"]].count("cuda"), 3)

    def test_one_wrong_float_in_a_large_workload_is_named(self):
        # With enough cores, its examples go from the makers to the GPU, and not to the worker.
        self.assay("new", "mine.cu")
        args = "mine.cu", "-p", "n=20000003"
        self.assertEqual(len(self.report(*args)["benchmarks"]), 2)
        source = self.folder / "mine.cu"
        source.write_text(source.read_text().replace("+ y[i];", "+ y[i] + (i == 20000001);"))
        (failure,) = self.report(*args, code=1)["failures"]
        found = re.match(
            r"out\[20000001\]: expected \w+ \((.+?)\), got \w+ \((.+?)\)", failure["message"]
        )
        self.assertTrue(found, failure)
        self.assertAlmostEqual(float(found[2]), float(found[1]) + 1, places=3)

    def test_a_gpu_that_is_not_there_is_refused(self):
        self.refused("run", CASE, "--device", 999, saying="there is no GPU 999")

    def test_profile_runs_the_case(self):
        self.assertEqual(self.assay("profile", CASE).stdout, f"{CASE}: right\n")

    def test_ncu_profiles_one_launch_or_explains_its_permissions(self):
        if not shutil.which("ncu"):
            self.skipTest("no ncu on PATH")
        done = self.assay("profile", CASE, "--ncu", code=None)
        whole = done.stdout + done.stderr
        if "ERR_NVGPUCTRPERM" in whole:
            self.assertEqual(done.returncode, 2, whole)
            self.assertIn("NVreg_RestrictProfilingToAdminUsers", whole)
            return
        self.assertEqual(done.returncode, 0, whole)
        self.assertEqual(whole.count("==PROF== Profiling "), 1, whole)
        self.assertEqual(len(list(self.folder.glob("results/*.ncu-rep*"))), 1, whole)
