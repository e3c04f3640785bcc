# Every test prints TAP: programs through tap.h, and Python files through tap.py.

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B $(srcdir)/tests/tap.py
AM_TESTS_ENVIRONMENT = ASSAY_BUILD="$$PWD"; export ASSAY_BUILD; \
	ASSAY_CC='$(CC)'; export ASSAY_CC; \
	ASSAY_CPPFLAGS='$(CPPFLAGS)' ASSAY_LDFLAGS='$(LDFLAGS)'; export ASSAY_CPPFLAGS ASSAY_LDFLAGS;

EXTRA_DIST += tests/tap.h tests/tap.py tests/support.py tests/installed.py

# The examples see the installed headers and library, and nothing of the sources.
installcheck-local:
	ASSAY_BUILD='$(bindir)' PKG_CONFIG_PATH='$(pkgconfigdir)' \
	ASSAY_COMPLETION='$(completiondir)/assay' ASSAY_MAN_PAGE='$(mandir)/man1/assay.1' \
	ASSAY_CC='$(CC) $(C_WARNINGS) $(CFLAGS)' \
	ASSAY_NVCC='$(if $(NVCC),$(NVCC) $(NVCC_HOST_FLAGS) $(CUDA_GENCODE) $(CUDA_WARNINGS) $(NVCCFLAGS))' \
	$(PY_LOG_COMPILER) $(srcdir)/tests/installed.py

include tests/kernels.inc
include tests/harness.inc
include tests/reports.inc
