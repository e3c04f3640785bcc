#define VECTOR_BYTES 32
#define LOOPS assay_avx2_loops
#include "kernels/isa/loops.h"
