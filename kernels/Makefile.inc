# The CUDA half of libassay-kernels, and the headers that it shares with the CPU half.

libassay_kernels_a_SOURCES += kernels/hash/rounds.h kernels/murmur/rounds.h kernels/transform/ops.h \
	kernels/histogram/bin_of.h kernels/histogram/bins.h

if HAVE_CUDA
libassay_kernels_a_SOURCES += \
	kernels/common/launch.cuh kernels/common/map.cuh kernels/common/overlap.cuh \
	kernels/hash/cuda.cu kernels/hash/hash.cuh \
	kernels/histogram/cuda.cu kernels/histogram/wide.cu \
	kernels/murmur/cuda.cu kernels/murmur/bulk.cuh kernels/murmur/hashers.cuh kernels/murmur/long.cuh \
	kernels/murmur/readers.cuh kernels/murmur/scouts.cuh kernels/murmur/stage.cuh kernels/murmur/tiling.cuh \
	kernels/murmur/walks.cuh kernels/murmur/whole.cuh \
	kernels/threefry/cuda.cu kernels/threefry/stream.cuh \
	kernels/transform/cuda.cu kernels/transform/transform.cuh
endif
