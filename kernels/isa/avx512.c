#define VECTOR_BYTES 64
#define LOOPS assay_avx512_loops
#include "kernels/isa/loops.h"
