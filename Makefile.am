# One non-recursive build. The fragments included at the end append to the lists declared here.

bin_PROGRAMS = assay
lib_LIBRARIES = libassay-kernels.a
noinst_LIBRARIES = libreference.a libsuites.a
include_HEADERS = include/assay.h
pkginclude_HEADERS = include/assay/kernels.h include/assay/threefry.h \
	include/assay/hooks.h include/assay/types.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = assay.pc assay-kernels.pc
completiondir = $(datadir)/bash-completion/completions
templatedir = $(pkgdatadir)/templates
dist_template_DATA = templates/starter.c templates/starter.cu templates/starter.py
nodist_man_MANS = assay.1

assay_SOURCES =
libsuites_a_SOURCES =
libassay_kernels_a_SOURCES =
libreference_a_SOURCES = reference/reference.h reference/wang.h reference/hash.c \
	reference/histogram.c reference/murmur.c reference/threefry.c reference/transform.c
check_PROGRAMS =
check_DATA =
TESTS =
EXTRA_DIST = bootstrap docs scripts $(notdir $(wildcard $(srcdir)/*.md)) \
	examples/murmur32.c examples/sigmoid.cu examples/day-of-year.cu \
	examples/rmsnorm.cu examples/gemm.cu examples/compact.cu examples/softmax.py examples/cumsum.py \
	examples/library-cpu.c examples/library-cuda.c
CLEANFILES = assay.1 build-info.h $(filter %.so,$(check_DATA))

# C

INCLUDE_FLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include -I$(srcdir)/src
C_WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
CUDA_WARNINGS = -Xcompiler -Wall,-Wextra,-Wno-missing-field-initializers
if WERROR
C_WARNINGS += -Werror
CUDA_WARNINGS += -Werror all-warnings -Xcompiler -Werror
endif

AM_CPPFLAGS = $(INCLUDE_FLAGS) $(CUDA_CPPFLAGS)
# All code goes into shared objects too. The second flag lets calls be inlined all the same.
AM_CFLAGS = -std=c23 -fPIC -fno-semantic-interposition $(OPENMP_CFLAGS) $(C_WARNINGS)
LDADD = libassay-kernels.a libreference.a $(JANSSON_LIBS) $(MURMURHASH_LIBS) $(CUDA_LIBS)

# Several folders have a cuda.o: q appends members where r could replace them.
ARFLAGS = qc

# These follow CFLAGS, so that no flag there turns vectorisation back on.
reference/%.o: override CFLAGS += -fno-tree-vectorize -fno-tree-slp-vectorize

# CUDA, and one-file plug-ins: x.so is made from x.c or x.cu.

# Automake tracks headers for neither, so the compilers list them in this folder.
HEADER_LISTS = .header-lists
TRACK_INCLUDES = -MMD -MP -MT $@ -MF $(HEADER_LISTS)/$(subst /,-,$@).d
MAKE_FOLDERS = $(MKDIR_P) $(@D) $(HEADER_LISTS)
-include $(wildcard $(HEADER_LISTS)/*.d)

AM_NVCCFLAGS = -std=c++20 $(NVCC_HOST_FLAGS) $(CUDA_GENCODE) -Xfatbin -compress-all -Xcompiler -fPIC
NVCC_COMPILE = $(NVCC) $(DEFS) -I. $(INCLUDE_FLAGS) $(NVCC_CPPFLAGS) $(AM_NVCCFLAGS) \
	$(CUDA_WARNINGS) $(NVCCFLAGS)
V_NVCC = $(V_NVCC_$(V))
V_NVCC_ = $(V_NVCC_$(AM_DEFAULT_VERBOSITY))
V_NVCC_0 = @echo "  NVCC    " $@;

SUFFIXES = .cu
.cu.o:
	$(V_NVCC)$(MAKE_FOLDERS) && $(NVCC_COMPILE) $(TRACK_INCLUDES) -c -o $@ $<

%.so: %.cu
	$(V_NVCC)$(MAKE_FOLDERS) && $(NVCC_COMPILE) $(TRACK_INCLUDES) -shared -o $@ $<

# Planted faults are for the harness to catch, so a sanitizer must not catch them first.
%.so: %.c
	$(AM_V_CC)$(MAKE_FOLDERS) && $(filter-out -fsanitize=%,$(COMPILE) $(LDFLAGS)) \
		$(TRACK_INCLUDES) -fPIC -shared -o $@ $< $(LIBS)

clean-local:
	rm -rf $(HEADER_LISTS)

# What a report says about the build.

COMMIT = $(shell $(SHELL) $(srcdir)/scripts/commit.sh $(srcdir))
build-info.h: export BUILD_COMMIT = $(COMMIT)
build-info.h: export BUILD_CC = $(CC)
build-info.h: export BUILD_CC_VERSION = $(CC_VERSION)
build-info.h: export BUILD_CFLAGS = $(filter-out -W%,$(AM_CFLAGS)) $(CFLAGS)
build-info.h: export BUILD_NVCC_VERSION = $(NVCC_VERSION)
build-info.h: export BUILD_NVCCFLAGS = $(if $(NVCC),$(AM_NVCCFLAGS) $(NVCCFLAGS))

# How the program finds compilers, and its own files in a build folder and once installed.
from_bindir = $(shell realpath --canonicalize-missing --no-symlinks --relative-to='$(bindir)' '$(1)')
build-info.h: export BUILD_NVCC = $(NVCC)
build-info.h: export BUILD_NVCC_HOST = $(NVCC_HOST)
build-info.h: export BUILD_OPENMP = $(filter-out -W%,$(OPENMP_CFLAGS))
build-info.h: export BUILD_SOURCES = $(srcdir)
build-info.h: export BUILD_TO_INCLUDE = $(call from_bindir,$(includedir))
build-info.h: export BUILD_TO_DATA = $(call from_bindir,$(pkgdatadir))
build-info.h: export BUILD_TO_LIBRARY = $(call from_bindir,$(pkglibdir))

build-info.h: FORCE
	@$(SHELL) $(srcdir)/scripts/defines.sh $@ BUILD_COMMIT BUILD_CC BUILD_CC_VERSION \
		BUILD_CFLAGS BUILD_NVCC_VERSION BUILD_NVCCFLAGS BUILD_NVCC BUILD_NVCC_HOST \
		BUILD_OPENMP BUILD_SOURCES BUILD_TO_INCLUDE BUILD_TO_DATA BUILD_TO_LIBRARY
$(assay_OBJECTS): | build-info.h

dist-hook:
	echo $(COMMIT) >$(distdir)/.commit

# The man page and the completion take their commands and options from the program.

assay.1: assay$(EXEEXT) docs/assay.1.in scripts/man.sh
	$(AM_V_GEN)$(SHELL) $(srcdir)/scripts/man.sh ./assay $(srcdir)/docs/assay.1.in >$@.tmp
	@mv $@.tmp $@

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.bash '$(DESTDIR)$(completiondir)/assay'

uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/assay'

# The program's CUDA sources alone, for trying another toolkit.
cuda-objects: $(patsubst %.cu,%.o,$(filter %.cu,$(libsuites_a_SOURCES) $(libassay_kernels_a_SOURCES)))

bench: assay$(EXEEXT)
	./assay run $(ARGS)

.PHONY: FORCE bench cuda-objects

include kernels/Makefile.inc
include kernels/cpu.inc
include suites/Makefile.inc
include src/Makefile.inc
include python/Makefile.inc
include tests/Makefile.inc
include scripts/lint.inc
include examples/Makefile.inc
