# Every test prints TAP: programs through tap.h, and Python files through tap.py.

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B $(srcdir)/tests/tap.py
AM_TESTS_ENVIRONMENT = ASSAY_BUILD="$$PWD"; export ASSAY_BUILD;

EXTRA_DIST += tests/tap.h tests/tap.py tests/support.py

include tests/kernels.inc
include tests/harness.inc
include tests/reports.inc
