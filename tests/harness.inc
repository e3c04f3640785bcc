# The commands that select, check, time and profile cases.

HARNESS_TESTS = tests/test_planted.py tests/test_planted_gpu.py tests/test_gpu.py
TESTS += $(HARNESS_TESTS)

CPU_PLUGINS = tests/plugins/planted.so
GPU_PLUGINS = tests/plugins/planted-cuda.so
check_DATA += $(CPU_PLUGINS)
if HAVE_CUDA
check_DATA += $(GPU_PLUGINS)
endif

EXTRA_DIST += $(HARNESS_TESTS) $(CPU_PLUGINS:.so=.c) $(GPU_PLUGINS:.so=.cu) \
	tests/plugins/planted.h tests/planted.py tests/gpu_faults.py

# GPU hangs and illegal accesses could freeze a desktop, so they are no part of `make check`.
check-faults: assay$(EXEEXT) $(GPU_PLUGINS)
	$(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/tests/gpu_faults.py

.PHONY: check-faults
