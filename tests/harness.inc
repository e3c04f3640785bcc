# The commands that select, check, time and profile cases.

HARNESS_TESTS = tests/test_check.py tests/test_selection.py tests/test_run.py tests/test_data.py \
	tests/test_survival.py tests/test_profile.py tests/test_planted.py \
	tests/test_planted_gpu.py tests/test_gpu.py tests/test_unfair.py tests/test_unsound.py \
	tests/test_shapes.py tests/test_bounds.py tests/test_answers.py tests/test_frozen.py \
	tests/test_hunt.py tests/test_sources.py tests/test_python.py tests/test_torch.py \
	tests/test_cupy.py tests/test_triton.py tests/test_rank.py tests/test_kernel_times.py \
	tests/test_simulated.py tests/test_makers.py
harness_programs = tests/test_base tests/test_worker tests/test_signature tests/test_types \
	tests/test_sanitizer_log tests/test_contest
TESTS += $(HARNESS_TESTS) $(harness_programs)
check_PROGRAMS += $(harness_programs)
tests_test_contest_LDADD = $(assay_LDADD)
tests_test_base_LDADD = $(assay_LDADD)
tests_test_signature_LDADD = $(assay_LDADD)
tests_test_sanitizer_log_LDADD = $(assay_LDADD)
tests_test_worker_LDADD = $(assay_LDADD)

# Beside assay, where it finds the same files.
check_PROGRAMS += assay-simulated
assay_simulated_SOURCES = $(assay_SOURCES) tests/simulated_gpu.c tests/simulated_gpu.h
assay_simulated_LDADD = $(assay_LDADD)

CPU_PLUGINS = tests/plugins/planted.so tests/plugins/scripted.so tests/plugins/reals.so \
	tests/plugins/flawed.so tests/plugins/driver.so tests/plugins/unfair.so \
	tests/plugins/unsound.so tests/plugins/shapes.so tests/plugins/sums.so \
	tests/plugins/answers.so tests/plugins/frozen.so tests/plugins/specials.so \
	tests/plugins/made.so
GPU_PLUGINS = tests/plugins/planted-cuda.so tests/plugins/unfair-cuda.so \
	tests/plugins/sums-cuda.so tests/plugins/races-cuda.so tests/plugins/launches-cuda.so
check_DATA += $(CPU_PLUGINS)
if HAVE_CUDA
check_DATA += $(GPU_PLUGINS)
endif
if HAVE_NVTX
check_DATA += tests/plugins/nvtx.so
endif

EXTRA_DIST += $(HARNESS_TESTS) $(CPU_PLUGINS:.so=.c) $(GPU_PLUGINS:.so=.cu) \
	tests/plugins/nvtx.c tests/plugins/planted.h tests/plugins/diary.h tests/plugins/unfair.h tests/plugins/sums.h \
	tests/plugins/tunable.c tests/plugins/simulated.c \
	tests/bridge.py tests/plugins/arrays.py tests/plugins/streams.py \
	tests/frozen-cases.txt tests/planted.py tests/gpu_faults.py tests/gpu_sanitizer.py

tests/plugins/sums-cuda.so: override NVCCFLAGS += -lcublas

# GPU hangs and illegal accesses could freeze a desktop, so they are no part of `make check`.
check-faults: assay$(EXEEXT) $(GPU_PLUGINS)
	$(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/tests/gpu_faults.py

check-sanitizer: assay$(EXEEXT) $(GPU_PLUGINS)
	$(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/tests/gpu_sanitizer.py

.PHONY: check-faults check-sanitizer
