#define VECTOR_BYTES 16
#define LOOPS assay_base_loops
#include "kernels/isa/loops.h"
