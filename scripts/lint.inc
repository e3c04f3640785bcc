# `make lint`, in a clone: every file that git tracks or would add. Configure with CUDA and the
# optional libraries, since clang-tidy reads the C files that need them.

CLANG_FORMAT = clang-format-22
CLANG_TIDY = clang-tidy-22
RUFF = ruff
MYPY = mypy
source_files = $(addprefix $(srcdir)/,$(shell \
	git -C $(srcdir) ls-files --cached --others --exclude-standard -- $(1)))

lint: lint-format lint-tidy lint-python lint-shell

lint-format:
	@$(CLANG_FORMAT) --dry-run -Werror $(call source_files,'*.[ch]' '*.cu' '*.cuh')

lint-tidy: build-info.h
	@printf '%s\n' $(call source_files,'*.c') | xargs -P "$$(nproc)" -I {} \
		$(CLANG_TIDY) --quiet {} -- -std=c23 -fno-caret-diagnostics $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS)

lint-python:
	@$(RUFF) format --no-cache --check $(call source_files,'*.py')
	@$(RUFF) check --no-cache $(call source_files,'*.py')
	@MYPYPATH=$(srcdir)/python $(MYPY) --config-file $(srcdir)/mypy.ini \
		$(call source_files,'*.py' ':!tests')

lint-shell:
	@shellcheck --shell=bash $(call source_files,'*.bash')
	@shellcheck $(call source_files,bootstrap .ci/run '*.sh' '*.sbatch')

.PHONY: lint lint-format lint-tidy lint-python lint-shell
