"""Plug-ins in Python, with CuPy."""

from bridge import GpuArrayTests, Python


class OnGpu(GpuArrayTests, Python):
    PACKAGES = ["cupy"]
    DEFINES = ["-DARRAYS=cupy"]
