# Reading, comparing and rendering reports.

REPORT_TESTS = tests/test_reading.py tests/test_compare.py tests/test_history.py \
	tests/test_merge.py tests/test_formats.py tests/test_page.py tests/test_nightly.py \
	tests/test_recipes.py tests/test_hosts.py tests/test_configure.py \
	tests/test_charts.py tests/test_scope.py tests/test_examples.py tests/test_formulas.py
TESTS += $(REPORT_TESTS)
EXTRA_DIST += $(REPORT_TESTS) tests/stored.py tests/format-1.json tests/plugins/foreign.c \
	tests/plugins/formulas.c \
	tests/trial.h tests/trial.c tests/trial-cuda.cu tests/gate-trial.sh tests/rank-trial.sh \
	tests/cupti-trial.sh tests/slurm.sh

TRIAL_PLUGINS = tests/trial.so
if HAVE_CUDA
TRIAL_PLUGINS += tests/trial-cuda.so
endif
check_DATA += $(TRIAL_PLUGINS) tests/plugins/foreign.so tests/plugins/formulas.so

# What tests/gate-trial.sh needs.
gate-trial-plugins: assay$(EXEEXT) $(TRIAL_PLUGINS)

# Starts and stops Slurm's daemons, so it is no part of `make check`.
check-slurm: assay$(EXEEXT) tests/trial.so
	bash $(srcdir)/tests/slurm.sh ./assay tests/trial.so

.PHONY: gate-trial-plugins check-slurm
