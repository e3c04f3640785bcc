# ASSAY_CUDA
# ----------
# Finds the CUDA Toolkit and sets have_cuda, have_cccl, have_nvtx and have_cupti to yes or no. A toolkit that
# is there but does not work is an error: a build must not lose its GPU variants in silence.
AC_DEFUN([ASSAY_CUDA], [
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda=DIR], [use the CUDA Toolkit in DIR (default: search for nvcc)])
AS_HELP_STRING([--without-cuda], [build the CPU variants only])], [], [with_cuda=auto])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST],
    [compute capabilities, as in 80,90 (default: those of the GPUs present)])])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags (default: -O3 -lineinfo)])

AS_CASE([$with_cuda],
  [no], [NVCC=],
  [yes|auto], [AC_PATH_PROG([NVCC], [nvcc], [],
    [$PATH${CUDA_HOME:+:$CUDA_HOME/bin}${CUDA_PATH:+:$CUDA_PATH/bin}:/usr/local/cuda/bin:/opt/cuda/bin])
   AS_IF([test -z "$NVCC" && test "$with_cuda" = yes],
     [AC_MSG_ERROR([nvcc not found; name the toolkit with --with-cuda=DIR])])],
  [NVCC=$with_cuda/bin/nvcc
   test -x "$NVCC" || AC_MSG_ERROR([--with-cuda: there is no $NVCC])])

have_cuda=no have_cccl=no have_nvtx=no have_cupti=no
AS_IF([test -n "$NVCC"], [
  have_cuda=yes
  : "${NVCCFLAGS=-O3 -lineinfo}"
  NVCC_VERSION=$($NVCC --version | sed -n 's/.*release .*, V//p')
  AS_VERSION_COMPARE([$NVCC_VERSION], [12.0],
    [AC_MSG_ERROR([CUDA 12.0 or later is needed, and $NVCC is version '$NVCC_VERSION'; name a newer
toolkit with --with-cuda=DIR, or configure --without-cuda])])
  _ASSAY_CUDA_ARCH
  _ASSAY_CUDA_INCLUDES
  _ASSAY_CUDA_HOST

  AC_MSG_CHECKING([for CUB and Thrust])
  _ASSAY_NVCC_IFELSE([-E], [
@%:@include <cub/version.cuh>
@%:@include <thrust/version.h>], [have_cccl=yes])
  AC_MSG_RESULT([$have_cccl])

  _ASSAY_CUDA_RUNTIME
])
AC_SUBST([NVCC_VERSION])
AC_SUBST([NVCC_HOST])
AC_SUBST([NVCC_HOST_FLAGS])
AC_SUBST([NVCC_CPPFLAGS])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])
])

# _ASSAY_NVCC_IFELSE(FLAGS, SOURCE, IF-IT-COMPILES, IF-NOT)
AC_DEFUN([_ASSAY_NVCC_IFELSE], [
cat >conftest.cu <<_ASSAY_END
$2
_ASSAY_END
AS_IF([$NVCC -std=c++20 $NVCC_HOST_FLAGS $NVCC_CPPFLAGS $NVCCFLAGS $1 -o conftest.out conftest.cu \
    2>conftest.err],
  [$3], [cat conftest.err >&AS_MESSAGE_LOG_FD
  $4])
rm -f conftest.cu conftest.out conftest.err
])

# Each nvcc refuses a GCC newer than itself. Where it fails with its own choice, this sets NVCC_HOST to the
# newest g++-N that it takes, and NVCC_HOST_FLAGS to the option that names it.
AC_DEFUN([_ASSAY_CUDA_HOST], [
AC_MSG_CHECKING([for a host compiler with which nvcc compiles a kernel])
cuda_compiles=no cuda_error=
for cuda_host in default g++-15 g++-14 g++-13 g++-12 g++-11 g++-10; do
  NVCC_HOST=
  test $cuda_host = default || NVCC_HOST=$(command -v $cuda_host) || continue
  NVCC_HOST_FLAGS=${NVCC_HOST:+-ccbin $NVCC_HOST}
  _ASSAY_NVCC_IFELSE([-c $CUDA_GENCODE], [__global__ void kernel(int *x) { *x = 1; }],
    [cuda_compiles=yes], [: "${cuda_error:=$(cat conftest.err)}"])
  test $cuda_compiles = no || break
done
AS_IF([test $cuda_compiles = yes], [AC_MSG_RESULT([${NVCC_HOST:-its default}])],
  [AC_MSG_RESULT([none])
   AS_ECHO(["$cuda_error"]) >&2
   AC_MSG_ERROR([$NVCC fails as shown; install a g++ that it supports, such as g++-12, or configure
--without-cuda])])
])

# Sets cuda_archs, ascending, and CUDA_GENCODE: machine code for each, and PTX for the newest. Code for
# X.0 runs on every X.Y, so with no GPU to go by there is one for each generation up to the PTX.
AC_DEFUN([_ASSAY_CUDA_ARCH], [
AC_MSG_CHECKING([which GPUs to compile for])
cuda_known=$($NVCC --list-gpu-arch | sed 's/compute_//' | sort -n)
cuda_archs=$(echo "$with_cuda_arch" | sed 's/sm_//g; s/\.//g; s/[[,;]]/ /g')
for cuda_arch in $cuda_archs; do
  echo "$cuda_known" | grep -Fqx -e "${cuda_arch%[[af]]}" ||
    AC_MSG_ERROR([--with-cuda-arch: this nvcc has no $cuda_arch; it has $(echo $cuda_known)])
done
test -n "$cuda_archs" ||
  cuda_archs=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    tr -d . | grep -Fx "$cuda_known")
test -n "$cuda_archs" || cuda_archs=$(echo "$cuda_known" | sed -n '1p; /^[[6-9]]0$/p')
cuda_archs=$(echo $(printf '%s\n' $cuda_archs | sort -u | sort -n))
CUDA_GENCODE=
for cuda_arch in $cuda_archs; do
  CUDA_GENCODE="$CUDA_GENCODE-gencode=arch=compute_$cuda_arch,code=sm_$cuda_arch "
done
CUDA_GENCODE="$CUDA_GENCODE-gencode=arch=compute_$cuda_arch,code=compute_$cuda_arch"
AC_MSG_RESULT([$cuda_archs])
])

# Sets NVCC_CPPFLAGS to the folders that CPPFLAGS names, as system folders. nvcc would refuse
# most other preprocessor options.
AC_DEFUN([_ASSAY_CUDA_INCLUDES], [
NVCC_CPPFLAGS=
for cuda_flag in $(echo " $CPPFLAGS" | sed 's/ -isystem */ -I/g; s/ -I */ -I/g'); do
  AS_CASE([$cuda_flag],
    [-I/usr/include], [],
    [-I*], [NVCC_CPPFLAGS="$NVCC_CPPFLAGS -isystem ${cuda_flag@%:@-I}"])
done
])

# Sets CUDA_CPPFLAGS and CUDA_LIBS, with which C calls the runtime, have_nvtx and have_cupti. The runtime is
# static and opens the driver only when called, so the program starts on a machine without one.
AC_DEFUN([_ASSAY_CUDA_RUNTIME], [
cuda_top=$($NVCC --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p')
cuda_top=$(cd "${cuda_top:-/usr}" && pwd)
CUDA_CPPFLAGS= CUDA_LIBS=
for cuda_dir in "$cuda_top" "$cuda_top"/targets/*; do
  test "$cuda_dir" != /usr && test -f "$cuda_dir/include/cuda_runtime_api.h" || continue
  CUDA_CPPFLAGS="-isystem $cuda_dir/include"
  for cuda_lib in "$cuda_dir/lib" "$cuda_dir/lib64"; do
    test -f "$cuda_lib/libcudart_static.a" && CUDA_LIBS="-L$cuda_lib "
  done
  break
done
CUDA_LIBS="$CUDA_LIBS-lcudart_static -lstdc++ -ldl -lrt -lpthread"

cuda_save_CPPFLAGS=$CPPFLAGS cuda_save_LIBS=$LIBS
CPPFLAGS="$CUDA_CPPFLAGS $CPPFLAGS" LIBS="$CUDA_LIBS $LIBS"
AC_MSG_CHECKING([whether C links to the CUDA runtime])
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[@%:@include <cuda_runtime_api.h>]], [[return cudaGetLastError();]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_FAILURE([cannot link with $CUDA_LIBS; mend that, or configure --without-cuda])])
AC_CHECK_HEADER([nvtx3/nvToolsExt.h], [have_nvtx=yes])
AS_IF([test -d "$cuda_top/extras/CUPTI/include"],
  [CUDA_CPPFLAGS="$CUDA_CPPFLAGS -isystem $cuda_top/extras/CUPTI/include"
   CPPFLAGS="$CUDA_CPPFLAGS $CPPFLAGS"])
AC_CHECK_HEADER([cupti_activity.h], [have_cupti=yes])
CPPFLAGS=$cuda_save_CPPFLAGS LIBS=$cuda_save_LIBS
])
