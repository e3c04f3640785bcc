"""Plug-ins in Python, with PyTorch."""

from bridge import ArrayTests, GpuArrayTests, Python


class OnTheHost(ArrayTests, Python):
    PACKAGES = ["torch"]
    DEFINES = ["-DARRAYS=torch", "-DWHERE=cores"]


class OnGpu(GpuArrayTests, Python):
    PACKAGES = ["torch"]
    DEFINES = ["-DARRAYS=torch"]
