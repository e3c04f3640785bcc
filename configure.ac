AC_PREREQ([2.69])
AC_INIT([assay], [0.1.0])
AC_CONFIG_SRCDIR([include/assay.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
dnl The makefiles are for GNU make.
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl ASSAY_FEATURE(NAME, yes|no, DESCRIPTION): a conditional and a macro, both HAVE_NAME.
AC_DEFUN([ASSAY_FEATURE], [
AM_CONDITIONAL([HAVE_$1], [test "$2" = yes])
AS_IF([test "$2" = yes], [AC_DEFINE([HAVE_$1], [1], [Defined with $3.])])])

AC_PROG_CC
AC_CACHE_CHECK([whether $CC is GCC 16 or later], [assay_cv_gcc_16],
  [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[char recent[__GNUC__ >= 16 ? 1 : -1];]])],
    [assay_cv_gcc_16=yes], [assay_cv_gcc_16=no])])
AS_IF([test $assay_cv_gcc_16 = no],
  [AC_MSG_ERROR([GCC 16 or later is needed; name it as in ./configure CC=gcc-16])])
AC_PROG_RANLIB
AC_CHECK_TOOL([AR], [ar])
AC_PROG_AWK
AC_ARG_VAR([PYTHON], [Python 3.9 or later, for make check])
AC_CHECK_PROGS([PYTHON], [python3], [python3])
AC_SUBST([CC_VERSION], [$($CC --version | sed 1q)])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

dnl nvcc refuses -fopenmp, so assay-kernels.pc names the runtime library itself.
AC_OPENMP
have_openmp=no
AS_IF([test -n "$OPENMP_CFLAGS"], [have_openmp=yes OPENMP_LIBS=-lgomp],
  [OPENMP_CFLAGS=-Wno-unknown-pragmas])
AC_SUBST([OPENMP_LIBS])

AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([argp_parse], [argp], [], [AC_MSG_ERROR([argp is missing; it is part of glibc])])

AC_CHECK_HEADER([jansson.h],
  [AC_CHECK_LIB([jansson], [json_loads], [AC_SUBST([JANSSON_LIBS], [-ljansson])])])
AS_IF([test -z "$JANSSON_LIBS"],
  [AC_MSG_ERROR([jansson is missing (Debian: libjansson-dev); ./bootstrap --install gets it])])
AC_MSG_CHECKING([whether jansson is 2.13 or later])
AC_COMPILE_IFELSE(
  [AC_LANG_PROGRAM([[@%:@include <jansson.h>]], [[char recent[JANSSON_VERSION_HEX >= 0x020d00 ? 1 : -1];
    return !sizeof recent;]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([jansson 2.13 or later is needed; name a newer one with CPPFLAGS and LDFLAGS])])

AC_CHECK_HEADER([Random123/threefry.h], [have_random123=yes], [have_random123=no])

have_murmurhash=no
AC_CHECK_HEADER([murmurhash.h],
  [AC_CHECK_LIB([murmurhash], [lmmh_x86_32],
    [have_murmurhash=yes
     AC_SUBST([MURMURHASH_LIBS], [-lmurmurhash])])])

AC_CHECK_DECL([__x86_64__], [have_x86=yes], [have_x86=no])

ASSAY_CUDA

ASSAY_FEATURE([CUDA], [$have_cuda], [the CUDA Toolkit])
ASSAY_FEATURE([CCCL], [$have_cccl], [CUB and Thrust])
ASSAY_FEATURE([NVTX], [$have_nvtx], [NVTX 3])
ASSAY_FEATURE([CUPTI], [$have_cupti], [the headers of CUPTI])
ASSAY_FEATURE([RANDOM123], [$have_random123], [Random123])
ASSAY_FEATURE([MURMURHASH], [$have_murmurhash], [libmurmurhash])
ASSAY_FEATURE([X86], [$have_x86], [an x86-64 target])

AC_CONFIG_FILES([Makefile assay.pc assay-kernels.pc])
AC_OUTPUT

AS_IF([test $have_cuda = yes], [cuda_summary="$NVCC_VERSION ($NVCC${NVCC_HOST:+ with $NVCC_HOST}), for $cuda_archs"],
  [test "$with_cuda" = no], [cuda_summary="no"],
  [cuda_summary="no: nvcc was not found, so only CPU variants are built (--with-cuda=DIR)"])
cat >&AS_MESSAGE_FD <<END

$PACKAGE_STRING
  prefix           $prefix
  C compiler       $CC_VERSION, $CFLAGS
  AVX2, AVX-512    $have_x86
  OpenMP           $have_openmp
  CUDA             $cuda_summary
  NVTX             $have_nvtx
  CUPTI            $have_cupti
  CUB, Thrust      $have_cccl
  Random123        $have_random123
  libmurmurhash    $have_murmurhash

Next: make -j, then make check or make bench.
END
