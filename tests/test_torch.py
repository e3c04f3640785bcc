"""Plug-ins in Python, with PyTorch."""

from bridge import ArrayTests, GpuArrayTests, Python


class OnTheHost(ArrayTests, Python):
    PACKAGES = ["torch"]
    DEFINES = ["-DARRAYS=torch", "-DWHERE=cores"]


class OnGpu(GpuArrayTests, Python):
    PACKAGES = ["torch"]
    DEFINES = ["-DARRAYS=torch"]

    def test_kernel_times_outlast_pytorchs_own_profiler(self):
        file = self.write("""
            import functools, torch
            @functools.cache
            def profile_once():
                with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
                    torch.ones(9, device="cuda").sum().item()
            if assay.define("AT_IMPORT", 0):
                profile_once()
            @assay.suite("x: f32[n] -> y: f32[n]", shapes="n=1000", arrays="torch")
            def double(x): return 2 * x
            @double.variant(arrays="torch")
            def first(x, y): torch.mul(x, 2, out=y)
            @double.variant(arrays="torch")
            def second(x, y): profile_once(); torch.mul(x, 2, out=y)
        """)
        before, after = self.report(file)["benchmarks"][1:]
        for row in after, *self.report(file, "-DAT_IMPORT=1")["benchmarks"][1:]:
            self.assertAlmostEqual(row.get("kernel_time", 0) / before["kernel_time"], 1, delta=0.3)
